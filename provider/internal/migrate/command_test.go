//go:build unix

package migrate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// runScript runs a shell script as the command, with a folder of its own as $0.
func runScript(t *testing.T, given settings.Settings, script, folder string, onLine func(string)) migrate.Summary {
	given.Engine, given.Command = settings.EngineCommand, []string{"sh", "-c", script, folder}
	given.Retry.InitialDelay, given.Retry.MaxDelay = "50ms", "1s"
	return migrate.Run(t.Context(), false, given, migrate.Options{Reporter: &reporter{onStatus: onLine}, RunsCommands: true})
}

// failsOnceAfter runs a command that fails the first time, once the event is over, and that would succeed the second time.
func failsOnceAfter(t *testing.T, url string, event func(), onStatus func(string)) migrate.Summary {
	folder := t.TempDir()
	const script = `cd "$0"; [ -e over ] && exit; echo started; until [ -e over ]; do sleep 0.05; done; exit 9`
	return runScript(t, settings.Settings{DatabaseURL: url}, script, folder, func(line string) {
		if onStatus(line); line == "| started" {
			event()
			assert.NoError(t, os.WriteFile(filepath.Join(folder, "over"), nil, 0o600))
		}
	})
}

func TestACommandRunsAgainAfterARestartThatIsAlreadyOver(t *testing.T) {
	t.Parallel()
	server := dbtest.PrivatePostgres(t, dbtest.Options{})
	restart := func() { assert.NoError(t, server.Restart(dbtest.Restart{})) }
	for _, url := range []string{server.URL("postgres"), server.PgBouncer(t, "postgres", 2)} {
		summary := failsOnceAfter(t, url, restart, func(string) {})
		require.NoError(t, summary.Err())
		assert.Greater(t, summary.Count, 1)
	}
}

func TestACommandWaitsForAServerThatCameBackReadOnly(t *testing.T) {
	t.Parallel()
	server := dbtest.PrivatePostgres(t, dbtest.Options{})
	url, promoted := server.URL("postgres"), false
	summary := failsOnceAfter(t, url, func() { assert.NoError(t, server.Restart(dbtest.Restart{Standby: true})) }, func(line string) {
		if strings.Contains(line, "is read-only") && !promoted {
			promoted = true
			dbtest.Exec(t, url, "SELECT pg_promote()")
		}
	})
	require.NoError(t, summary.Err())
	assert.True(t, promoted)
}

func TestACommandRunsAgainIfNewConnectionsWereRefused(t *testing.T) {
	t.Parallel()
	for _, url := range []string{dbtest.Postgres(t).NewDatabase(t), dbtest.MySQL(t).NewDatabase(t)} {
		proxy := dbtest.NewProxy(t, url)
		summary := failsOnceAfter(t, proxy.URL, func() { proxy.Sleep(dbtest.Refuse) }, func(line string) {
			if strings.Contains(line, "exit code 9, and the database went away") {
				proxy.Wake()
			}
		})
		require.NoError(t, summary.Err())
		assert.Equal(t, 2, summary.Count)
	}
}

func TestACommandRunsAgainIfMySQLEndedItsSessions(t *testing.T) {
	t.Parallel()
	url := dbtest.MySQL(t).NewDatabase(t)
	summary := failsOnceAfter(t, url, func() {
		const others = "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()"
		for _, row := range dbtest.Query(t, url, others) {
			dbtest.Exec(t, url, "KILL "+row[0])
		}
	}, func(string) {})
	require.NoError(t, summary.Err())
	assert.Equal(t, 2, summary.Count)
}

func TestAnIdleTimeoutIsNoReasonToRepeatACommand(t *testing.T) {
	t.Parallel()
	url := dbtest.Postgres(t).NewDatabase(t)
	dbtest.Exec(t, url, "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET idle_session_timeout = 2000', current_database()); END $$")
	summary := runScript(t, settings.Settings{DatabaseURL: url}, "sleep 2.5; exit 1", "", func(string) {})
	assert.Equal(t, migrate.Record{Count: 1, LastAt: summary.LastAt, LastErrorKind: failure.Permanent,
		LastError: "sh failed with exit code 1, and printed nothing"}, summary.Record)
	assert.True(t, summary.Partial)
}

func TestACommandLogsInWithASecretOrAnIAMToken(t *testing.T) {
	for name, cluster := range map[string]func(*testing.T) *aurora{
		"secret": newAurora,
		"IAM": func(t *testing.T) *aurora {
			return behindIAM(t, func(string, string) bool { return true })
		},
	} {
		t.Run(name, func(t *testing.T) {
			a, folder, shown := cluster(t), t.TempDir(), ""
			const script = `printf %s "$DATABASE_URL" > "$0/url"; echo "${DATABASE_URL%%@*}" | cut -d: -f3
				until [ -e "$0/over" ]; do sleep 0.05; done`
			summary := runScript(t, a.settings, script, folder, func(line string) {
				if strings.HasPrefix(line, "| ") {
					shown = line
					url, _ := os.ReadFile(filepath.Join(folder, "url"))
					_, err := dbtest.Run(t.Context(), string(url), "CREATE TABLE made ()")
					assert.NoError(t, err)
					assert.NoError(t, os.WriteFile(filepath.Join(folder, "over"), nil, 0o600))
				}
			})
			require.NoError(t, summary.Err())
			assert.Equal(t, "| [secret]", shown)
			dbtest.Exec(t, a.url, "TABLE made")
		})
	}
}

func TestTheFunctionRunsNoCommand(t *testing.T) {
	given := settings.Settings{Engine: settings.EngineCommand, Command: []string{"true"}, DatabaseURL: "postgresql://u@127.0.0.1:1/d"}
	assert.ErrorContains(t, migrate.Run(t.Context(), false, given, migrate.Options{}).Err(), "the command engine is left out")
}
