package mysql_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		number  int
		message string
		kind    failure.Kind
		asleep  bool
	}{
		{1203, "User already has more than 'max_user_connections' active connections", failure.Transient, false},
		{1205, "Lock wait timeout exceeded", failure.Transient, false},
		{1290, "The MySQL server is running with the --super-read-only option", failure.Transient, true},
		{1290, "The MySQL server is running with the --secure-file-priv option", failure.Permanent, false},
		{1792, "Cannot execute statement in a READ ONLY transaction", failure.Transient, true},
		{1836, "Running in read-only mode", failure.Transient, true},
		{1927, "Connection was killed", failure.Transient, true},
		{1142, "ALTER command denied", failure.Permanent, false},
	} {
		got := mysql.Classify(&session.Error{Number: c.number, Message: c.message})
		assert.Equal(t, []any{c.kind, c.asleep}, []any{got.Kind, got.Asleep}, c.message)
	}
	got := mysql.Classify(&session.Error{Number: 1366, Message: "Incorrect integer value: 'private' for column 'a' at row 1"})
	assert.Equal(t, "Incorrect integer value for column 'a' at row 1 (error 1366)", got.Message)
}
