package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/execute"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// server is MySQL's execute.Server.
type server struct{ Dialect }

// Server implements push.Dialect.
func (d Dialect) Server(*catalog.Database) execute.Server { return server{d} }

// fixedSettings are the variables by which a server could change the meaning of our SQL. Without strict mode it truncates
// values to fit, and without NO_AUTO_VALUE_ON_ZERO a table copy renumbers a key of 0.
var fixedSettings = [][2]string{
	{"sql_mode", "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"},
	{"time_zone", "'+00:00'"},
	{"foreign_key_checks", "1"},
	{"unique_checks", "1"},
	{"sql_safe_updates", "0"},
}

func assignments(format string) string {
	return "SET " + sqltext.List(fixedSettings, func(setting [2]string) string { return fmt.Sprintf(format, setting[0], setting[1]) })
}

// Observe fixes the settings, and keeps the old ones on the connection for Release.
func (server) Observe(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, assignments("@dbmigrate_%[1]s = @@SESSION.%[1]s, SESSION %[1]s = %[2]s"))
}

// Lock takes a lock that belongs to the connection, since DDL ends any transaction.
func (s server) Lock(ctx context.Context, db session.Session) (bool, error) {
	if locked, err := lockDatabase(ctx, db, prismaLock); !locked {
		return false, err
	}
	if err := s.Observe(ctx, db); err != nil {
		return false, errors.Join(err, s.Release(ctx, db))
	}
	return true, nil
}

// Count implements execute.Server.
func (server) Count(ctx context.Context, db session.Session, guards []program.Guard) ([]int64, error) {
	return execute.CountPlainly(ctx, db, guards)
}

// Exec limits the wait of a statement that takes a metadata lock. Any other statement blocks no one while it waits.
func (s server) Exec(ctx context.Context, db session.Session, tables []catalog.Name, statements ...string) error {
	if len(tables) == 0 {
		return db.Exec(ctx, statements...)
	}
	for _, statement := range statements {
		if err := s.execWithLockTimeout(ctx, db, statement); err != nil {
			return err
		}
	}
	return nil
}

// ExplainWait has nothing to add, since Exec has named who is in the way.
func (server) ExplainWait(_ context.Context, _ session.Session, _ []catalog.Name, err error) error {
	return err
}

// Release restores the connection's settings and locks, since a pool may hand it on. It commits first, because an UPDATE that
// was reported as done may still be uncommitted.
func (server) Release(ctx context.Context, db session.Session) error {
	err := db.Exec(ctx, "COMMIT", "UNLOCK TABLES", assignments("SESSION %[1]s = COALESCE(@dbmigrate_%[1]s, @@SESSION.%[1]s)"))
	return cmp.Or(err, unlockDatabase(ctx, db, prismaLock))
}
