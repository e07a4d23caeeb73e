package formats

import (
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// prismaSQL is the SQL for _prisma_migrations that differs between databases.
type prismaSQL struct {
	// definition follows the table's name in CREATE TABLE.
	definition string
	// columns are those of a prismaRow, up to its logs. order puts the oldest row first.
	columns, logs, order string
	count, now           string
	// startedAt gives each of several rows that are inserted together a time of its own, since Prisma orders the history by it.
	startedAt  func(table string, index, rows int) string
	finishedAt func(table string) string
}

const (
	prismaColumns = "id, migration_name, checksum, finished_at IS NOT NULL, rolled_back_at IS NOT NULL"
	// sqliteNow is in milliseconds, as Prisma writes it.
	sqliteNow = "CAST(unixepoch('subsec') * 1000 AS INTEGER)"
)

var prismaDialects = map[sqlscan.Dialect]prismaSQL{
	sqlscan.PostgreSQL: {
		definition: `(
  id varchar(36) PRIMARY KEY NOT NULL, checksum varchar(64) NOT NULL, finished_at timestamptz, migration_name varchar(255) NOT NULL,
  logs text, rolled_back_at timestamptz, started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`,
		columns: "id::text, migration_name::text, checksum::text, (finished_at IS NOT NULL)::text, (rolled_back_at IS NOT NULL)::text",
		logs:    "logs", order: "started_at, id", count: "pg_catalog.count(*)::text", now: "now()",
		startedAt:  func(_ string, index, _ int) string { return fmt.Sprintf("now() + interval '%d microseconds'", index) },
		finishedAt: func(string) string { return "clock_timestamp()" },
	},
	sqlscan.MySQL: {
		definition: `(
  id VARCHAR(36) PRIMARY KEY NOT NULL, checksum VARCHAR(64) NOT NULL, finished_at DATETIME(3), migration_name VARCHAR(255) NOT NULL,
  logs TEXT, rolled_back_at DATETIME(3), started_at DATETIME(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3),
  applied_steps_count INTEGER UNSIGNED NOT NULL DEFAULT 0) ENGINE InnoDB DEFAULT CHARACTER SET utf8mb4 COLLATE utf8mb4_unicode_ci`,
		columns: prismaColumns, logs: "LEFT(logs, 10000)", order: "started_at, migration_name, id",
		count: "COUNT(*)", now: "UTC_TIMESTAMP(3)",
		startedAt: func(_ string, index, rows int) string {
			return fmt.Sprintf("UTC_TIMESTAMP(3) - INTERVAL %d MICROSECOND", 1000*(rows-1-index))
		},
		finishedAt: func(string) string { return "UTC_TIMESTAMP(3)" },
	},
	sqlscan.SQLite: {
		definition: `(
  "id" TEXT PRIMARY KEY NOT NULL, "checksum" TEXT NOT NULL, "finished_at" DATETIME, "migration_name" TEXT NOT NULL, ` +
			`"logs" TEXT, "rolled_back_at" DATETIME,
  "started_at" DATETIME NOT NULL DEFAULT current_timestamp, "applied_steps_count" INTEGER UNSIGNED NOT NULL DEFAULT 0)`,
		columns: prismaColumns, logs: "logs", order: "rowid", count: "count(*)", now: sqliteNow,
		startedAt:  func(table string, _, _ int) string { return sqliteAfterLastStart(table) },
		finishedAt: sqliteAfterLastStart,
	},
}

// sqliteAfterLastStart is the time now, or a millisecond after the last row's start if that is later.
func sqliteAfterLastStart(table string) string {
	last := "SELECT started_at FROM " + table + " WHERE typeof(started_at) = 'integer' ORDER BY rowid DESC LIMIT 1"
	return "max(" + sqliteNow + ", coalesce((" + last + "), 0) + 1)"
}
