package e2e_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestPreviewCreatesNoDatabase(t *testing.T) {
	s := newStack(t)
	server := dbtest.Postgres(t)
	name := server.NewName()
	s.declare(object{"schemaText": users(), "connection": object{
		"host": "127.0.0.1", "port": server.Port, "database": name, "username": dbtest.User, "password": dbtest.Password,
	}})
	assert.Contains(t, s.ok("preview", "--diff"), `CREATE TABLE "User"`)
	assert.Empty(t, dbtest.Query(t, server.URL("postgres"), fmt.Sprintf("SELECT FROM pg_database WHERE datname = '%s'", name)))

	assert.Regexp(t, "warning.*"+name, s.ok(up...))
	assert.Equal(t, []string{"User.id"}, columns(t, server.URL(name)))
	assert.Equal(t, "applied", s.app().Outputs.Status)
}

func TestInvalidInputsAreReportedTogether(t *testing.T) {
	s := newStack(t)
	_, proxy := database(t)
	s.write("schema.prisma", users("name Strin"))
	s.declare(object{"schemaPath": "schema.prisma", "databaseUrl": proxy.URL, "retry": object{"budget": "soon"}})
	output := s.fails("up", "--yes")
	assert.Contains(t, output, "P1012")
	assert.Contains(t, output, "schema.prisma:7:3")
	assert.Contains(t, output, "retry.budget")
	assert.Zero(t, proxy.Connections())
}

// A new cluster's URL is both secret and unknown in the first preview.
func TestUnknownInputsGiveAnEstimate(t *testing.T) {
	s := newStack(t)
	first, _ := database(t)
	url, proxy := database(t)
	s.program(object{
		"cluster": migration(object{"schemaText": users(), "databaseUrl": first}, nil),
		"app": migration(object{
			"schemaText":  users("name String"),
			"databaseUrl": object{"fn::secret": proxy.URL + "?application_name=${cluster.status}"},
		}, nil),
		"later": migration(object{"schemaText": "// ${app.status}\n" + users(), "databaseUrl": first}, nil),
	})
	output := s.ok("preview")
	assert.Contains(t, output, "estimate")
	assert.Contains(t, output, `"name" TEXT NOT NULL`)
	assert.Contains(t, output, "schema is not known yet")
	assert.Zero(t, proxy.Connections())

	s.ok(up...)
	assert.Equal(t, []string{"User.id", "User.name"}, columns(t, url))
}

func TestChangingPasswordGivesAnEstimate(t *testing.T) {
	s := newStack(t)
	server := dbtest.Postgres(t)
	name := server.NewName()
	admin := server.URL("postgres")
	dbtest.Exec(t, admin, fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD 'old-%s'", name, dbtest.Password))
	dbtest.Exec(t, admin, fmt.Sprintf("CREATE DATABASE %s OWNER %[1]s", name))
	url := func(password string) string {
		return strings.Replace(server.URL(name), dbtest.User+":", name+":"+password, 1)
	}
	s.declare(object{"schemaText": users(), "databaseUrl": url("old-")})
	s.ok(up...)

	s.declare(object{"schemaText": users("name String?"), "databaseUrl": url("new-"), "retry": object{"initialDelay": "1s"}})
	output := s.ok("preview")
	assert.Contains(t, output, "estimate")
	assert.Regexp(t, `ADD COLUMN\s+"name"`, output)

	// The server takes the new password a moment after it is first tried.
	s.okWhen("P1000", func() {
		_, err := dbtest.Run(t.Context(), admin, fmt.Sprintf("ALTER ROLE %s PASSWORD 'new-%s'", name, dbtest.Password))
		assert.NoError(t, err)
	}, up...)
	assert.Contains(t, columns(t, server.URL(name)), "User.name")
}

// The first migration stands for the resources that create a role, its database and its grants.
func TestAFirstPreviewComesBeforeTheRoleAndItsGrants(t *testing.T) {
	s := newStack(t)
	server := dbtest.Postgres(t)
	role, granted := server.NewName(), server.NewName()
	dbtest.Exec(t, server.URL("postgres"), fmt.Sprintf("CREATE ROLE %s LOGIN PASSWORD '%s'", granted, dbtest.Password))
	dbtest.Exec(t, server.URL("postgres"), "CREATE DATABASE "+granted)
	dbtest.Exec(t, server.URL("postgres"), fmt.Sprintf("REVOKE CONNECT ON DATABASE %s FROM PUBLIC", granted))
	s.write("admin/1_role/migration.sql", fmt.Sprintf("CREATE ROLE %s LOGIN CREATEDB PASSWORD '%s'; ALTER DATABASE %s OWNER TO %[3]s",
		role, dbtest.Password, granted))
	resources := object{"admin": migration(object{"migrationsPath": "admin", "databaseUrl": server.NewDatabase(t)}, nil)}
	for _, name := range []string{role, granted} {
		url := strings.Replace(server.URL(name), dbtest.User+":", name+":", 1)
		resources[name] = migration(object{"schemaText": users(), "databaseUrl": url}, object{"dependsOn": []string{"${admin}"}})
	}
	s.program(resources)

	output := s.ok("up", "--yes")
	assert.Regexp(t, "warning: P1000", output)
	assert.Regexp(t, "warning: P1010", output)
	assert.Equal(t, []string{"User.id"}, columns(t, server.URL(role)))

	// A login that has worked and is now rejected is a real mistake.
	dbtest.Exec(t, server.URL("postgres"), fmt.Sprintf("ALTER ROLE %s PASSWORD 'other'", role))
	resources[role].(object)["properties"].(object)["schemaText"] = users("name String?")
	s.program(resources)
	assert.Contains(t, s.fails("preview"), "P1000")
}

func TestUnknownValuesInsideInputs(t *testing.T) {
	s := newStack(t)
	first, _ := database(t)
	url, _ := database(t)
	later := func(value any) object {
		return object{"fn::select": []any{"${first.attemptCount}", []any{value, value}}}
	}
	s.program(object{
		"first": migration(object{"schemaText": users(), "databaseUrl": first}, nil),
		"app": migration(object{
			"schemaText": users(), "databaseUrl": url, "createDatabase": later(true), "ignoreTables": []any{"audit_*", later("log_*")},
			"retry": object{"maxAttempts": object{"fn::secret": "${first.attemptCount}"}},
		}, nil),
	})
	assert.Contains(t, s.ok("up", "--yes"), "is not known yet")
	assert.Equal(t, []string{"User.id"}, columns(t, url))
}
