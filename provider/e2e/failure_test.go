package e2e_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/e2e"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestPendingMigrationHoldsDependentsAndResumes(t *testing.T) {
	s := newStack(t)
	url, proxy := database(t)
	dependentURL, dependent := database(t)
	s.program(object{
		"app": migration(object{"schemaText": users(), "databaseUrl": proxy.URL, "retry": impatient}, nil),
		"service": migration(object{"schemaText": users(), "databaseUrl": dependent.URL},
			object{"dependsOn": []string{"${app}"}}),
	})

	proxy.Sleep(dbtest.Refuse)
	assert.Contains(t, s.fails(up...), "status: pending")
	pending := s.app().Outputs
	assert.Equal(t, "pending", pending.Status)
	assert.Equal(t, 2, pending.AttemptCount)
	assert.Equal(t, "transient", pending.LastErrorKind)
	assert.Contains(t, pending.LastError, "P1001")
	assert.NotEmpty(t, pending.LastAttemptAt)
	assert.Empty(t, pending.SchemaHash)

	// Refresh makes Pulumi forget that the resource failed. Our own record must outlast that.
	s.ok(refresh...)
	s.fails(up...)
	assert.Equal(t, 4, s.app().Outputs.AttemptCount)
	assert.Zero(t, dependent.Connections())

	proxy.Wake()
	s.ok(up...)
	done := s.app()
	assert.Equal(t, "applied", done.Outputs.Status)
	assert.Equal(t, 5, done.Outputs.AttemptCount)
	assert.Empty(t, done.InitErrors)
	assert.Equal(t, []string{"User.id"}, columns(t, url))
	assert.Equal(t, []string{"User.id"}, columns(t, dependentURL))
}

func TestMistakesFailOnTheFirstAttempt(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	server := dbtest.Postgres(t)
	mistakes := map[string]struct {
		inputs object
		cause  string
	}{
		"password": {object{"schemaText": users(), "databaseUrl": strings.Replace(url, "@", "-wrong@", 1)}, "P1000"},
		"sql":      {object{"schemaText": users(`n Int @default(dbgenerated("no_such_function()"))`), "databaseUrl": url}, "no_such_function"},
		"database": {object{"schemaText": users(), "databaseUrl": server.URL(server.NewName()), "createDatabase": false}, "P1003"},
	}
	resources := object{}
	for name, mistake := range mistakes {
		resources[name] = migration(mistake.inputs, nil)
	}
	s.program(resources)
	output := s.fails(append(up, "--continue-on-error")...)

	state := s.state()
	for name, mistake := range mistakes {
		record := state[name].Outputs
		assert.Contains(t, output, mistake.cause)
		assert.Contains(t, record.LastError, mistake.cause)
		assert.Equal(t, "failed", record.Status, name)
		assert.Equal(t, "permanent", record.LastErrorKind, name)
		assert.Equal(t, 1, record.AttemptCount, name)
	}
	assert.Empty(t, columns(t, url))
}

// The harness searches every output and export for the password.
func TestPasswordsStayOutOfOutputAndState(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	schema := strings.Replace(users(), "}", "  url = \""+url+"\"\n  // was: "+url+"\n}", 1)
	s.declare(object{"schemaText": schema, "databaseUrl": url})
	s.ok("up", "--yes", "--diff")
	assert.Equal(t, "applied", s.app().Outputs.Status)

	s.declare(object{"schemaText": schema, "databaseUrl": "postgresql://app:" + dbtest.Password + "%zz/#@127.0.0.1:port/db"})
	assert.Contains(t, s.fails(append(up, "--diff")...), "P1013")
	assert.Equal(t, "applied", s.app().Outputs.Status)

	s.declare(object{"schemaText": schema, "connection": object{"host": "127.0.0.1", "database": 2024, "password": dbtest.Password}})
	assert.Regexp(t, `(?s)connection:.*database.*string`, s.fails("preview"))
}

func TestCustomTimeoutEndsTheWait(t *testing.T) {
	s := newStack(t)
	_, proxy := database(t)
	proxy.Sleep(dbtest.Hold)
	s.program(object{"app": migration(object{"schemaText": users(), "databaseUrl": proxy.URL},
		object{"customTimeouts": object{"create": "1s"}})})
	assert.Contains(t, s.fails(up...), "customTimeouts")
	assert.Equal(t, "pending", s.app().Outputs.Status)
}

func TestCtrlCStopsTheStatementOnTheServer(t *testing.T) {
	s := newStack(t)
	url, _ := database(t)
	s.declare(object{"schemaText": users(), "databaseUrl": url})
	s.ok(up...)
	dbtest.Exec(t, url, `
		CREATE FUNCTION stall() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); END';
		CREATE EVENT TRIGGER stall ON ddl_command_end EXECUTE FUNCTION stall()`)
	observer, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer observer.Close(t.Context())
	stalled := func() (found bool) {
		err := observer.QueryRow(t.Context(), `SELECT count(*) > 0 FROM pg_stat_activity
			WHERE datname = current_database() AND wait_event = 'PgSleep'`).Scan(&found)
		return assert.NoError(t, err) && found
	}

	s.declare(object{"schemaText": users("name String?"), "databaseUrl": url})
	ctx, ctrlC := context.WithCancel(t.Context())
	go func() {
		defer ctrlC()
		assert.Eventually(t, stalled, time.Minute, 20*time.Millisecond)
	}()
	_, err = s.run(ctx, &e2e.Transcript{}, up...)
	require.Error(t, err)
	<-ctx.Done()

	assert.Eventually(t, func() bool { return !stalled() }, 10*time.Second, 20*time.Millisecond)
	assert.Equal(t, []string{"User.id"}, columns(t, url))
	assert.Equal(t, "pending", s.app().Outputs.Status)
}

func TestTheLoginOfASecretURLStaysOutOfTheState(t *testing.T) {
	s := newStack(t)
	server := dbtest.Postgres(t)
	_, proxy := database(t)
	proxy.Sleep(dbtest.Refuse)
	role := "role_" + server.NewName()
	dbtest.Exec(t, server.URL("postgres"), fmt.Sprintf("CREATE ROLE %s LOGIN SUPERUSER PASSWORD '%s'", role, dbtest.Password))
	url := strings.Replace(server.NewDatabase(t), dbtest.User+":", role+":", 1)
	s.write("migrations/1_grant/migration.sql", "GRANT USAGE ON SCHEMA public TO "+role)
	s.program(object{
		"down":     migration(object{"schemaText": users(), "databaseUrl": proxy.URL, "retry": impatient}, nil),
		"rejected": migration(object{"schemaText": users(), "databaseUrl": strings.Replace(url, "@", "-wrong@", 1)}, nil),
		"granting": migration(object{"migrationsPath": "migrations", "databaseUrl": url}, nil),
		"fields": migration(object{"schemaText": users(), "connection": object{
			"host": object{"fn::secret": "127.0.0.1"}, "port": server.Port, "database": "postgres", "username": object{"fn::secret": role},
		}}, nil),
	})
	assert.Contains(t, s.fails(append(up, "--continue-on-error")...), proxy.Addr)
	s.ok(refresh...)

	export := s.ok("stack", "export")
	assert.Contains(t, export, "P1001 Can't reach database server at [secret]:[secret]")
	assert.Contains(t, export, `failed for user \"[secret]\"`)
	assert.NotContains(t, export, "127.0.0.1")
	assert.NotContains(t, export, role)
}
