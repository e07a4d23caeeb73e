package cli_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestAdviceCanBePastedIntoAShell(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	t.Setenv("DATABASE_URL", url)
	writeSchema(t, "")
	dbtest.Exec(t, url, `CREATE TABLE "User" (id int PRIMARY KEY, "schemaPath" text, "net, in $US" text, "it's" text);
		INSERT INTO "User" VALUES (1, 'a', 'b', 'c')`)
	_, progress := run(t, 3, "push")
	assert.NotContains(t, progress, "--schema")
	advised := regexp.MustCompile(`To accept the loss: +(.*)   \(`).FindStringSubmatch(progress)
	require.NotNil(t, advised, progress)
	words, err := exec.Command("sh", "-c", `printf '%s\n' push `+advised[1]).Output()
	require.NoError(t, err)

	_, progress = run(t, 0, append(strings.Split(strings.TrimSpace(string(words)), "\n"), "--accept-data-loss-for", "lockTimeout")...)
	assert.Contains(t, progress, `warning: --accept-data-loss-for: "lockTimeout" matches no loss`)
	assert.Equal(t, [][]string{{"1"}}, dbtest.Query(t, url, `TABLE "User"`))
}

func TestAWaitIsPrintedOnce(t *testing.T) {
	proxy := dbtest.NewProxy(t, dbtest.Postgres(t).NewDatabase(t))
	proxy.Sleep(dbtest.Refuse)
	writeSchema(t, "")
	_, progress := run(t, 4, "push", "--url", proxy.URL, "--max-attempts", "3", "--initial-delay", "1ms")
	assert.Equal(t, 2, strings.Count(progress, "retrying in"), progress)
	assert.Contains(t, progress, "at the limit of --max-attempts")
}
