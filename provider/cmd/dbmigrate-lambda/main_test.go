package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type object = map[string]any

// writeSchema writes a model User with an id and the given fields, and returns the file's path.
func writeSchema(t *testing.T, fields string) string {
	path := filepath.Join(t.TempDir(), "schema.prisma")
	text := "datasource db {\n provider = \"postgresql\"\n}\nmodel User {\n id Int @id\n" + fields + "\n}\n"
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func decode(t *testing.T, text string) (decoded object) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(text), &decoded), text)
	return decoded
}

func TestItLinksNeitherPulumiNorSQLite(t *testing.T) {
	modules, err := exec.Command("go", "version", "-m", built.Lambda(t)).Output()
	require.NoError(t, err)
	assert.Contains(t, string(modules), "github.com/aws/aws-lambda-go")
	assert.NotContains(t, string(modules), "github.com/pulumi/")
	assert.NotContains(t, string(modules), "modernc.org/")
}

func TestAManualCallWaitsForTheDatabaseAndLogsJSON(t *testing.T) {
	url := dbtest.Postgres(t).NewDatabase(t)
	proxy, cloud := dbtest.NewProxy(t, url), awstest.New(t)
	cloud.Host(t, proxy.URL)
	proxy.Sleep(dbtest.Starting)
	settings := `{"schemaPath": "schema.prisma", "aws": {"clusterArn": "` + awstest.ClusterARN + `"}, "retry": {"initialDelay": "1m"}}`
	f := lambdatest.Start(t, built.Lambda(t), filepath.Dir(writeSchema(t, "")), append(cloud.Env(), "DBMIGRATE_SETTINGS="+settings))
	go func() {
		defer proxy.Wake()
		assert.Eventually(t, func() bool { return strings.Contains(f.Logs(), "delayMs") }, time.Minute, 10*time.Millisecond)
	}()
	deployed := f.Invoke([]byte(`{}`))
	require.False(t, deployed.Failed, "%s", deployed.Payload)
	assert.Subset(t, decode(t, string(deployed.Payload)), object{"status": "applied", "attemptCount": 2.0})
	dbtest.Exec(t, url, `TABLE "User"`)

	reset := f.Invoke([]byte(`{"command": "reset"}`))
	assert.True(t, reset.Failed)
	assert.Equal(t, "forbidden", decode(t, string(reset.Payload))["errorType"])

	f.Recycle()
	var retries []object
	for line := range strings.Lines(f.Logs()) {
		if entry := decode(t, line); entry["attempt"] != nil {
			retries = append(retries, entry)
		}
	}
	require.Len(t, retries, 1)
	assert.Subset(t, retries[0], object{"attempt": 1.0, "maxAttempts": 6.0})
	assert.InDelta(t, 60_000, retries[0]["delayMs"], 1000)
	assert.NotContains(t, f.Logs(), dbtest.Password)
}
