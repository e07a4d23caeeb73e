package postgres

import (
	"cmp"
	"fmt"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Dialect is PostgreSQL.
type Dialect struct {
	// Namespace is the URL's `schema` parameter, and empty for "public".
	Namespace string
	// LaterSchemas follow it in the search path of scripts.
	LaterSchemas []string
	// LockTimeout is the longest that a statement may wait for a lock, while later queries queue behind it. Zero is no limit.
	LockTimeout time.Duration
	// ExclusiveKey, unless it is zero, is one more advisory lock that a push holds.
	ExclusiveKey int64
	// PlainMoney has the server read a money constant as 12.34, whatever its locale.
	PlainMoney bool
	// managed are the schemas that the migration lock covers.
	managed []string
}

var _ push.Dialect = Dialect{}

func (d Dialect) home() string { return cmp.Or(d.Namespace, "public") }

// settings fixes, for one transaction, every setting by which a role or a server could change the meaning of our SQL. Prisma
// keeps timestamps in UTC, so casts between them are done in UTC.
func (d Dialect) settings() string {
	return `SELECT ` + d.searchPath(true) + `, ` + d.boundWaits() + `, ` + fmt.Sprintf(watchClient, true) + `,
  set_config('standard_conforming_strings', 'on', true), set_config('quote_all_identifiers', 'off', true),
  set_config('TimeZone', 'UTC', true), set_config('DateStyle', 'ISO, MDY', true), set_config('bytea_output', 'hex', true),
  set_config('extra_float_digits', '1', true), set_config('jit', 'off', true)` +
		sqltext.If(d.PlainMoney, `, set_config('lc_monetary', 'C', true)`)
}

// searchPath is an expression that puts the home namespace first, for the transaction or the session.
func (d Dialect) searchPath(local bool) string {
	return fmt.Sprintf(`set_config('search_path', concat_ws(', ', %s, nullif(nullif(current_setting('search_path'), ''), '""')), %t)`,
		literal(quote(d.home())), local)
}
