package prismacli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
)

// failing pushes the schema with a CLI that prints the two texts and fails.
func failing(t *testing.T, text, stdout, stderr string) (prismacli.Result, *failure.Error) {
	inProject(t, map[string]string{"out": stdout, "err": stderr})
	result, err := apply(t, prismacli.Options{Command: prismatest.Fake(t, "6.19.3", "cat out; cat err >&2; exit 1"), SchemaText: text}, given)
	require.Error(t, err)
	return result, failure.From(err)
}

func TestClassifiesPrismasErrors(t *testing.T) {
	const bait = "// Error: P1001 Can't reach database, Connection refused. Use the --accept-data-loss flag\n"
	for _, c := range []struct {
		stderr, comment string
		kind            failure.Kind
		code            string
		asleep          bool
	}{
		{"Loaded config\n\x1b[31mError:\x1b[39m P1001: Can't reach database server at `h:1`\r\n", bait, failure.Transient, "P1001", true},
		{"Error: Can't reach database server at `h:1`", bait, failure.Transient, "P1001", true},
		{"Error: \nP1017\n\nServer has closed the connection.", "", failure.Transient, "P1017", true},
		{"Error: P1002\n\nThe database server was reached but timed out.\nContext: Timed out trying to acquire a postgres advisory lock",
			"", failure.Transient, "P1002", false},
		{"Error: Schema engine error:\nerror connecting to server: Connection refused (os error 111)", "", failure.Transient, "P1001", true},
		{"Error: Schema engine error:\nFATAL: the database system is starting up", "", failure.Transient, "P1001", true},
		{"Error: Schema engine error:\nFATAL: Max client connections reached", "", failure.Transient, "", false},
		{"Error: Schema engine error:\nFATAL: Tenant or user not found", "", failure.Permanent, "P1000", false},
		{"Error: ERROR: Couldn't connect to compute node\n   0: schema_core::state::SchemaPush", "", failure.Transient, "P1001", true},
		{"Error: ERROR: Couldn't connect to compute node", "// Couldn't connect to compute node", failure.Permanent, "", false},
		{"Error: P2037: Too many database connections opened: FATAL: sorry, too many clients already", "", failure.Transient, "", false},
		{"Error: Error querying the database: Server error: `ERROR HY000 (1105): unavailable: unable to connect to branch x'", "",
			failure.Transient, "P1017", true},
		{"Error: ERROR: check failed\nMax client connections reached", "", failure.Permanent, "", false},
		{"Connection refused", "", failure.Transient, "P1001", true},
		{"Error: P1000: Authentication failed", "", failure.Permanent, "P1000", false},
		{"Error: Prisma schema validation - (validate wasm)\nError code: P1012\nerror: bad\n 3 | " + bait,
			bait, failure.Permanent, "P1012", false},
		{"Error: P3018\n\nDatabase error:\nError: P1001: Can't reach database\nError code: P1001", "", failure.Permanent, "P3018", false},
		{"Error: ERROR: could not create index\nDETAIL: Key (a)=(Connection refused) is duplicated.", "", failure.Permanent, "", false},
		{"Error: Duplicate entry 'Connection refused' for key 'a'", "", failure.Permanent, "", false},
		{"Error: bad default: Connection refused\nError: P1001", bait, failure.Permanent, "", false},
		{"Error: Prisma Migrate detected that it was invoked by Cursor.\n\nYou are attempting", "", failure.Forbidden, "", false},
		{"", "", failure.Permanent, "", false},
	} {
		_, got := failing(t, schema+c.comment, "", c.stderr)
		assert.Equal(t, []any{c.kind, c.code, c.asleep}, []any{got.Kind, got.Code, got.Asleep}, c.stderr)
	}
}

func TestARefusalNamesEachLoss(t *testing.T) {
	_, got := failing(t, schema, "⚠️  There might be data loss when applying the changes:\n\n  • You are about to drop `P1001`.\n",
		"Error: Use the --accept-data-loss flag to ignore the data loss warnings")
	assert.Equal(t, "forbidden: Prisma warns that this push may lose data, so nothing was changed\n"+
		"  You are about to drop `P1001`.\nTo push anyway:  acceptDataLoss: true", got.Error())
}

func TestAResetIsNotSuggested(t *testing.T) {
	_, got := failing(t, schema, "", "Error: \n⚠️ We found changes that cannot be executed:\n  • Added a column\n\n"+
		"You may use the --force-reset flag\nAll data will be lost.")
	assert.Equal(t, "permanent: ⚠️ We found changes that cannot be executed:\n  • Added a column", got.Error())
}

func TestACutDeploySaysHowToGoOn(t *testing.T) {
	result, got := failing(t, schema, "Applying migration `1_a`\nApplying migration `2_b`\n",
		"Error: P1017: Server has closed the connection.")
	assert.Equal(t, []string{"1_a"}, result.Migrations)
	assert.Contains(t, got.Reason(), "Migration 2_b was under way")
	assert.Contains(t, got.Hint.String(), "prisma migrate resolve --rolled-back")
}

func TestATransientFailureIsOneLine(t *testing.T) {
	_, got := failing(t, schema, "",
		"Error: P1001: Can't reach database server at `h:1`\n\nPlease make sure your database server is running at `h:1`.")
	assert.Equal(t, "P1001 Can't reach database server at `h:1`", got.Reason())
}
