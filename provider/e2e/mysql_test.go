package e2e_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestMySQLWakesCreatesAndGuards(t *testing.T) {
	s := newStack(t)
	server := dbtest.MySQL(t)
	url := server.URL(server.NewName())
	proxy := dbtest.NewProxy(t, url)
	declare := func(fields string) {
		s.declare(object{"schemaText": strings.Replace(users(fields), "postgresql", "mysql", 1), "databaseUrl": proxy.URL})
	}
	declare("name String")
	proxy.Sleep(dbtest.Refuse)
	s.okWhen("P1001", proxy.Wake, up...)
	created := s.app().Outputs
	assert.Equal(t, "applied", created.Status)
	assert.Equal(t, 2, created.AttemptCount)

	dbtest.Exec(t, url, "INSERT INTO User (id, name) VALUES (1, 'kept')")
	declare("")
	assert.Regexp(t, `(?s)forbidden.*User\.name`, s.fails(up...))
	assert.Equal(t, [][]string{{"kept"}}, dbtest.Query(t, url, "SELECT name FROM User"))
}
