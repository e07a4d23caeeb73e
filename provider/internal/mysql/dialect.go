package mysql

import (
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
)

// Dialect is MySQL 8.0 or later, or MariaDB.
type Dialect struct {
	// LockTimeout is the longest that a statement may wait for a lock, while later queries queue behind it. Zero is no limit.
	LockTimeout time.Duration
}

var _ push.Dialect = Dialect{}

// mariaDB is the catalog's variant on a MariaDB server.
const mariaDB = "MariaDB"
