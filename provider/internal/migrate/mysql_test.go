package migrate_test

import (
	"context"
	"path"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push/pushtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/dataapitest"
)

func mysqlSchema(fields string) string {
	return strings.Replace(schema(fields), "postgresql", "mysql", 1)
}

// Waits and connections here last an hour, so only a probe can get the push done.
func TestMySQLProbeEndsEveryKindOfSleep(t *testing.T) {
	dbtest.EachPrivateMySQL(t, func(t *testing.T, server *dbtest.MySQLServer) {
		for _, kind := range []string{"refuse", "hold", "starting", "cut", "drop", "dns", "read-only"} {
			t.Run(kind, func(t *testing.T) {
				url := pushtest.OnMySQL(t, server).URL
				proxy, seen := dbtest.NewProxy(t, url), &reporter{}
				options, wake := migrate.Options{Reporter: seen}, proxy.Wake
				switch dialer := map[string]*dbtest.Dialer{"drop": dbtest.DropPackets(), "dns": dbtest.FailDNS()}[kind]; {
				case dialer != nil:
					options.Dial, wake = dialer.DialContext, dialer.Wake
				case kind == "read-only":
					dbtest.Exec(t, server.URL(""), "SET GLOBAL read_only = 1")
					wake = func() { dbtest.Exec(t, server.URL(""), "SET GLOBAL read_only = 0") }
					defer wake()
				default:
					proxy.Sleep(dbtest.Mode(kind))
				}
				wakeSoon := sync.OnceFunc(func() { time.AfterFunc(200*time.Millisecond, wake) })
				seen.onStatus = func(line string) {
					if strings.Contains(line, "attempt 1 of 6") {
						wakeSoon()
					}
				}
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				limits := settings.Retry{InitialDelay: "1h", ConnectTimeout: "1h", Budget: "9h"}
				outcome, err := migration(t, settings.Settings{
					SchemaText: mysqlSchema(""), DatabaseURL: proxy.URL, Retry: limits,
				}, options).Apply(ctx)

				require.NoError(t, err)
				assert.LessOrEqual(t, outcome.Record.Count, 2)
				assert.Empty(t, dbtest.Query(t, url, "SELECT * FROM User"))
			})
		}
	})
}

func TestMySQLOnAWS(t *testing.T) {
	for _, way := range []string{"secret", "IAM", "Data API"} {
		t.Run(way, func(t *testing.T) {
			server := dbtest.MySQL(t)
			if way == "IAM" {
				server = dbtest.MariaDB(t)
			}
			url, cloud := server.URL(server.NewName()), awstest.New(t)
			cloud.Setenv(t)
			cloud.Host(t, url)
			given := settings.Settings{
				SchemaText: mysqlSchema(`at String @default("10:30")`), AWS: settings.AWS{ClusterARN: awstest.ClusterARN},
			}
			switch way {
			case "IAM":
				user := path.Base(url)
				dbtest.Exec(t, server.URL(""), "CREATE USER "+user+"; GRANT ALL ON "+user+".* TO "+user)
				gate := awstest.NewMySQLIAMGate(t, server, func(string, string) bool { return true })
				cloud.Update(func(s *awstest.State) { s.Cluster.Endpoint, s.Cluster.Port = "localhost", gate.Port })
				given.AWS.IAMAuth, given.Connection = true, settings.Connection{Username: user, SSLMode: "verify-full", CACert: gate.CACert}
			case "Data API":
				cloud.Mount("rds-data", dataapitest.New(t, url, dataapitest.Options{}))
				cloud.Update(func(s *awstest.State) { s.Cluster.Port = 1 })
				given.AWS.DataAPI = true
			}
			apply := func() (migrate.Outcome, error) { return migration(t, given, migrate.Options{}).Apply(t.Context()) }

			_, err := apply()
			require.NoError(t, err)
			assert.Equal(t, [][]string{{"10:30"}}, dbtest.Query(t, url, "INSERT INTO User (id) VALUES (1); SELECT at FROM User"))
			again, err := apply()
			require.NoError(t, err)
			assert.Empty(t, again.Statements)
			given.SchemaText = mysqlSchema("")
			_, err = apply()
			assert.Regexp(t, `(?s)^forbidden.*User\.at`, err)
		})
	}
}
