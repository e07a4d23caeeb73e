package prismacli_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
)

func TestAddressAndSecrets(t *testing.T) {
	for url, want := range map[string][]string{
		"postgresql://u:p%40ss@h/db?sslpassword=k":        {"h:5432", "p%40ss", "p@ss", "k"},
		"postgres://u:a@b@[::1]:26257/db":                 {"[::1]:26257", "a@b"},
		"postgresql://u:a/b@h/db":                         {"", "a/b"},
		"postgresql://u@h/db?host=/run/postgresql":        {""},
		"mysql://u:pw@h":                                  {"h:3306", "pw"},
		"mongodb://u:pw@a:1,b:2/db?replicaSet=r":          {"a:1", "pw"},
		"mongodb+srv://u:pw@cluster/db":                   {"", "pw"},
		"sqlserver://h:14;user=u@d;Password={a;b}c;x=1":   {"h:14", "{a;b}c", "a;bc"},
		"sqlserver://h;pwd=p/w":                           {"h:1433", "p/w"},
		`sqlserver://h\instance;database=d`:               {""},
		"prisma+postgres://accelerate.test/?api_key=abcd": {"", "abcd"},
		"file:./dev.db":                                   {""},
		"":                                                {""},
	} {
		assert.Equal(t, want, append([]string{prismacli.Address(url)}, prismacli.Secrets(url)...), url)
	}
}

func TestLoginParts(t *testing.T) {
	assert.Equal(t, []string{"sa", "db", "1433"}, prismacli.LoginParts("sqlserver://db:1433;user=sa;password={a@b}"))
	assert.Equal(t, []string{"a%40b", "a@b", "h1", "1", "h2", "2"}, prismacli.LoginParts("mongodb://a%40b:pw@h1:1,h2:2/shop"))
}
