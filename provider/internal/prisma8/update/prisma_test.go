package update_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/prisma8test"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

func project(t *testing.T, name string) *prisma8test.Project {
	p := prisma8test.New(t)
	require.NoError(t, os.CopyFS(p.Dir, os.DirFS(filepath.Join(testdata, name))))
	return p
}

func (d database) dump() string {
	dump, err := exec.Command(filepath.Join(dbtest.Postgres(d).Bin, "pg_dump"), "--schema-only", d.url).Output()
	require.NoError(d, err)
	// These lines are random on each run.
	return regexp.MustCompile(`(?m)^\\(un)?restrict .*$`).ReplaceAllString(string(dump), "")
}

func TestAPushThroughAColdStartIsPrismasOwn(t *testing.T) {
	t.Parallel()
	prisma, ours, theirs := project(t, "everything"), newDatabase(t), newDatabase(t)
	proxy := dbtest.NewProxy(t, ours.url)
	proxy.Sleep(dbtest.Refuse)
	time.AfterFunc(300*time.Millisecond, proxy.Wake)
	require.NoError(t, database{t, proxy.URL}.push("everything", settings.Settings{}))
	prisma.Run(ours.url, "db", "verify")

	prisma.Run(theirs.url, "db", "update")
	assert.Equal(t, theirs.dump(), ours.dump())
	assert.Empty(t, theirs.plan("everything", settings.Settings{}))
	const stored = "SELECT array(SELECT jsonb_object_keys(contract_json)) FROM prisma_contract.contract"
	assert.Equal(t, theirs.value(stored), ours.value(stored))

	theirs.converge("edited", toEdited())
	project(t, "edited").Run(theirs.url, "db", "verify", "--strict")
}

func TestPrismaVerifiesAnAdoptionAndAnEdit(t *testing.T) {
	t.Parallel()
	d := fromPrisma7(t)
	d.converge("first", settings.Settings{})
	project(t, "first").Run(d.url, "db", "verify")
	d.converge("edited", toEdited())
	project(t, "edited").Run(d.url, "db", "verify")
}

func TestPrismaGoesOnFromAPush(t *testing.T) {
	t.Parallel()
	d := at(t, "first")
	project(t, "grown").Run(d.url, "db", "update")
	assert.Equal(t, load(t, "grown").Contract.StorageHash, d.marker())
	assert.Empty(t, d.plan("grown", settings.Settings{}))
}
