// Package mysql is the builtin engine's dialect for MySQL and MariaDB. It lowers a schema to a catalog,
// inspects a live one, renders steps as SQL, counts the rows against them and classifies errors.
package mysql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Dialect is MySQL 8.0 or later, or MariaDB.
type Dialect struct {
	// LockTimeout is the longest that a statement may queue in front of others. Zero is no limit.
	LockTimeout time.Duration
}

var (
	_ push.Dialect  = Dialect{}
	_ push.Stepwise = Dialect{}
)

// mariaDB is the catalog's Variant on that server.
const mariaDB = "MariaDB"

// fixedSettings are whatever a server could set to change the meaning of our SQL. Without strict mode
// it cuts values to fit, and without NO_AUTO_VALUE_ON_ZERO a rebuild renumbers a key of 0.
var fixedSettings = [][2]string{
	{"sql_mode", "'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"},
	{"time_zone", "'+00:00'"},
	{"foreign_key_checks", "1"},
	{"unique_checks", "1"},
	{"sql_safe_updates", "0"},
}

func assignments(format string) string {
	return "SET " + join(fixedSettings, func(setting [2]string) string { return fmt.Sprintf(format, setting[0], setting[1]) })
}

// Observe fixes the settings, and keeps the old ones on the connection for Release.
func (Dialect) Observe(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, assignments("@dbmigrate_%[1]s = @@SESSION.%[1]s, SESSION %[1]s = %[2]s"))
}

// Lock takes the lock for the connection, since DDL ends any transaction.
func (d Dialect) Lock(ctx context.Context, db session.Session) (bool, error) {
	if locked, err := lockDatabase(ctx, db); !locked {
		return false, err
	}
	if err := d.Observe(ctx, db); err != nil {
		return false, errors.Join(err, d.Release(ctx, db))
	}
	return true, nil
}

// Hold keeps everyone else out of the tables until Unhold. A table lock lasts through DDL.
func (d Dialect) Hold(ctx context.Context, db session.Session, tables []*catalog.Table) error {
	return d.bounded(ctx, db, "LOCK TABLES "+join(tables, func(table *catalog.Table) string { return quote(table.Stored.Name) + " WRITE" }))
}

// Unhold lets others use the tables again.
func (Dialect) Unhold(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, "UNLOCK TABLES")
}

// Release leaves the connection as it was found, for a pool to hand on. The commit is for an UPDATE
// that has been reported as done.
func (Dialect) Release(ctx context.Context, db session.Session) error {
	err := db.Exec(ctx, "COMMIT", "UNLOCK TABLES", assignments("SESSION %[1]s = COALESCE(@dbmigrate_%[1]s, @@SESSION.%[1]s)"))
	return cmp.Or(err, unlockDatabase(ctx, db))
}
