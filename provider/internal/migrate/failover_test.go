package migrate_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismatest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// listing puts other hosts in front of the one in the URL.
func listing(url string, before ...string) string {
	return strings.Replace(url, "@", "@"+strings.Join(before, ",")+",", 1)
}

func TestSeveralHosts(t *testing.T) {
	t.Parallel()
	primary, standby := dbtest.Postgres(t), dbtest.PrivatePostgres(t, dbtest.Options{})
	require.NoError(t, standby.Restart(dbtest.Restart{Standby: true}))
	down, silent := dbtest.NewProxy(t, primary.URL("postgres")), dbtest.NewProxy(t, primary.URL("postgres"))
	down.Sleep(dbtest.Refuse)
	silent.Sleep(dbtest.Hold)
	once := settings.Retry{MaxAttempts: new(1)}
	apply := func(url string) error {
		_, err := migration(t, settings.Settings{DatabaseURL: url, Retry: once}, migrate.Options{}).Apply(t.Context())
		return err
	}

	t.Run("a new database is made on the writable one", func(t *testing.T) {
		url := primary.URL(primary.NewName())
		require.NoError(t, apply(listing(url, down.Addr, standby.Addr(), silent.Addr)))
		assert.Empty(t, dbtest.Query(t, url, `TABLE "User"`))
	})
	t.Run("a wrong password ends the search", func(t *testing.T) {
		url := strings.Replace(primary.URL("postgres"), "@", "-wrong@", 1)
		assert.ErrorContains(t, apply(listing(url, down.Addr)), "permanent: P1000")
	})
	t.Run("each host's failure is named", func(t *testing.T) {
		err := apply(listing(standby.URL("postgres"), down.Addr))
		assert.ErrorContains(t, err, down.Addr+": connection refused; The server at "+standby.Addr()+" is not read-write")
	})
	t.Run("the kind of a single host is checked", func(t *testing.T) {
		assert.ErrorContains(t, apply(primary.NewDatabase(t)+"?target_session_attrs=standby"), "is not standby")
		assert.NoError(t, apply(primary.NewDatabase(t)+"?target_session_attrs=prefer-standby"))
	})
	t.Run("Prisma is given the writable one", func(t *testing.T) {
		_, err := withPrisma(t, settings.Settings{
			DatabaseURL: listing(primary.URL("postgres"), standby.Addr()), SchemaText: schema(""),
			PrismaCommand: prismatest.Fake(t, "6.19.3", `echo "Error: got ${DATABASE_URL#*@}" >&2; exit 1`),
		}, &reporter{})
		assert.ErrorContains(t, err, "got "+primary.Addr()+"/postgres")
	})
	// The wait lasts an hour, and there is no third attempt. So the standby's answers must not end it.
	t.Run("a promotion ends the wait", func(t *testing.T) {
		url := standby.URL("postgres")
		seen := &reporter{}
		seen.onStatus = func(line string) {
			if strings.Contains(line, "retrying in") {
				seen.onStatus = nil
				time.AfterFunc(500*time.Millisecond, func() { _, _ = dbtest.Run(context.Background(), url, "SELECT pg_promote()") })
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := migration(t, settings.Settings{
			DatabaseURL: listing(url, down.Addr) + "?target_session_attrs=primary",
			Retry:       settings.Retry{InitialDelay: "1h", Budget: "9h", MaxAttempts: new(2)},
		}, migrate.Options{Reporter: seen}).Apply(ctx)
		require.NoError(t, err)
		assert.Empty(t, dbtest.Query(t, url, `TABLE "User"`))
	})
}

func TestAMySQLReplicaIsPassedOver(t *testing.T) {
	t.Parallel()
	for _, product := range dbtest.Products {
		primary, replica := product.Shared(t), product.Private(t, dbtest.Options{Settings: []string{"read-only"}})
		name := primary.NewName()
		_, err := migration(t, settings.Settings{
			DatabaseURL: listing(primary.URL(name), replica.Addr()), SchemaText: strings.Replace(schema(""), "postgresql", "mysql", 1),
		}, migrate.Options{}).Apply(t.Context())
		require.NoError(t, err)
		assert.Empty(t, dbtest.Query(t, primary.URL(name), "SELECT * FROM User"))
		assert.Empty(t, dbtest.Query(t, replica.URL("mysql"), "SHOW DATABASES LIKE '"+name+"'"))
	}
}
