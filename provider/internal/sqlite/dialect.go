package sqlite

import (
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
)

// A session must treat these statements specially.
const (
	// KeysOn and KeysOff take effect even in a transaction, where SQLite would ignore them.
	KeysOn  = "PRAGMA foreign_keys = ON"
	KeysOff = "PRAGMA foreign_keys = OFF"
	// Assertion starts a query that fails, with its first value as the message, if it returns a row.
	Assertion = "/* must return no row */ "
)

const (
	namespace = "main"
	// Under legacyOn, renaming a table leaves the views, triggers and keys that name it as they are.
	legacyOn  = "PRAGMA legacy_alter_table = ON"
	legacyOff = "PRAGMA legacy_alter_table = OFF"
)

// Dialect is SQLite.
type Dialect struct{}

var _ push.Dialect = Dialect{}
