package sqlite_test

import (
	_ "embed"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
)

var (
	//go:embed testdata/features.sql
	features string
	//go:embed testdata/features.prisma
	pulledFeatures string
)

// definitions has each object's SQL without space and quotes. A rebuild adds NOT NULL to a rowid, where it changes nothing.
func definitions(t *testing.T, d pushtest.Database) map[string]string {
	spelling := strings.NewReplacer(" ", "", "\n", "", `"`, "")
	all := map[string]string{}
	for _, row := range d.Query(t, "SELECT name, sql FROM sqlite_schema") {
		all[row[0]] = regexp.MustCompile(`(\(idINTEGER[^,]*)NOTNULL`).ReplaceAllString(spelling.Replace(row[1]), "$1")
	}
	return all
}

func TestPulledSchemaPlansNothingAndOutlivesChanges(t *testing.T) {
	d := pushtest.SQLite(t)
	db := d.Open(t)
	d.Query(t, features)
	before := definitions(t, d)
	require.Empty(t, d.Converge(t, db, pulledFeatures, push.Options{}).Statements)

	// ALTER TABLE cannot add a column with this default, so every table is rebuilt.
	changed := regexp.MustCompile(`(?m)^model \w+ \{`).ReplaceAllString(pulledFeatures, "$0\nextra DateTime @default(now())")
	result := d.Converge(t, db, changed, push.Options{})
	require.Equal(t, 11, strings.Count(strings.Join(result.Statements, "\n"), "CREATE TABLE"))
	d.Converge(t, db, pulledFeatures, push.Options{})
	assert.Equal(t, before, definitions(t, d))
}

func TestPulledDefaultOutlivesAChangeToItsColumn(t *testing.T) {
	d := pushtest.SQLite(t)
	d.Query(t, "CREATE TABLE T (id INTEGER PRIMARY KEY, code VARCHAR(8) DEFAULT (hex(randomblob(4))))")
	d.Converge(t, d.Open(t), "model T {\nid Int @id\ncode String @default(\"hex(randomblob(4))\")\n}", push.Options{})
	assert.Equal(t, [][]string{{"8"}}, d.Query(t, "INSERT INTO T DEFAULT VALUES; SELECT length(code) FROM T"))
}

func TestBlobDefaultIsTheSchemasBytesDefault(t *testing.T) {
	d := pushtest.SQLite(t)
	d.Query(t, "CREATE TABLE T (id INTEGER PRIMARY KEY, data BLOB DEFAULT X'AB')")
	assert.Empty(t, d.Converge(t, d.Open(t), "model T {\nid Int @id\ndata Bytes? @default(\"qw==\")\n}", push.Options{}).Statements)
}
