package migrate

import (
	"cmp"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws/dataapi"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql"
	mysqlsocket "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/mysql/socket"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	postgressocket "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres/socket"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlite"
)

type dialect interface {
	// Lower returns the catalog that Prisma would make for the schema.
	Lower(schema *psl.Schema) (*catalog.Database, error)
	push.Dialect
	history.Dialect
}

// backend is all that is particular to one kind of database. This file is the only one that names any.
type backend struct {
	dialect func(namespace string, lockTimeout time.Duration) dialect
	// open returns the way to a database, and the name of where it is.
	open func(*Migration, connection.Params) (Transport, string, error)
	// roleQuery tells the hosts of a URL apart.
	roleQuery string
	flavor    dataapi.Flavor
	// engines are parts of the names that RDS has for it.
	engines []string
}

var backends = map[psl.Provider]backend{
	psl.PostgreSQL: {
		dialect: func(namespace string, lockTimeout time.Duration) dialect {
			return postgres.Dialect{Namespace: namespace, LockTimeout: lockTimeout}
		},
		open: overSocket(postgressocket.New), roleQuery: postgressocket.RoleQuery,
		flavor: dataapi.PostgreSQL, engines: []string{"postgres"},
	},
	psl.MySQL: {
		dialect: func(_ string, lockTimeout time.Duration) dialect { return mysql.Dialect{LockTimeout: lockTimeout} },
		open:    overSocket(mysqlsocket.New), roleQuery: mysqlsocket.RoleQuery,
		flavor: dataapi.MySQL, engines: []string{"mysql", "mariadb"},
	},
	psl.SQLite: {
		dialect: func(string, time.Duration) dialect { return sqlite.Dialect{} },
		open:    (*Migration).openFile,
	},
}

// chooseBackend goes by the source, or by the URL where the source does not say.
func (m *Migration) chooseBackend() error {
	declared, addressed := m.source.provider, psl.Provider(connection.Provider(m.settings.DatabaseURL))
	m.provider = cmp.Or(addressed, declared, psl.PostgreSQL)
	_, covered := backends[cmp.Or(declared, m.provider)]
	switch {
	case m.settings.UsesPrisma():
		// Prisma judges the provider. CockroachDB, the one that is left, answers as PostgreSQL does.
		if !covered && addressed == "" {
			m.provider = psl.PostgreSQL
		}
	case !covered:
		return failure.New(failure.Permanent, "", "the builtin engine does not cover the provider %q", declared).
			WithHint("Have the project's own Prisma CLI do the work, with %s.", input.Engine.Is(Prisma))
	case declared != "" && declared != m.provider:
		code, what := failure.CodeBadURL, "the schema"
		if m.source.folder != nil {
			code, what = "P3019", "migration_lock.toml"
		}
		return failure.New(failure.Permanent, code, "the provider in %s is %q, but the URL is for %s", what, declared, addressed)
	}
	m.backend = backends[m.provider]
	return nil
}

// checkEngine compares a cluster's engine, if it is known, with the provider.
func (m *Migration) checkEngine(engine string) error {
	for _, name := range m.backend.engines {
		if engine == "" || strings.Contains(engine, name) {
			return nil
		}
	}
	return failure.New(failure.Permanent, "", "The cluster runs %s, but the schema's provider is %q", cmp.Or(engine, "a server"), m.provider).
		WithHint("Check the provider in the datasource, or in the migrations' migration_lock.toml.")
}
