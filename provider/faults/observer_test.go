package faults_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// The observer reads the server by queries of its own, so that it shares no mistake with the engine.
const (
	catalogQuery = `SELECT string_agg(line, E'\n' ORDER BY line) FROM (
  SELECT concat_ws(' ', c.relname, attname, format_type(atttypid, atttypmod), attnotnull, pg_get_expr(adbin, adrelid))
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
  UNION ALL SELECT concat_ws(' ', pg_get_indexdef(indexrelid), indisvalid)
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid WHERE relnamespace = 'public'::regnamespace
  UNION ALL SELECT concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE connamespace = 'public'::regnamespace AND NOT (contype = 'n' AND convalidated)
  UNION ALL SELECT concat_ws(' ', enumtypid::regtype, enumlabel) FROM pg_enum
) catalog (line)`

	// valuesFunction gives each row's values without their names, which a push may change.
	valuesFunction = `CREATE FUNCTION pg_catalog.stored_rows() RETURNS SETOF text[] LANGUAGE plpgsql AS $$
DECLARE name regclass;
BEGIN
  FOR name IN SELECT oid FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' LOOP
    RETURN QUERY EXECUTE format(
      'SELECT ARRAY(SELECT value FROM jsonb_each_text(to_jsonb(t)) WHERE value <> ''fresh'' ORDER BY 1) FROM %s t', name);
  END LOOP;
END $$`
	rowsQuery = `SELECT concat(count(*) FILTER (WHERE kept <> '{}'), ' rows ', sum(hashtextextended(nullif(kept, '{}')::text, 0))),
  count(*) FILTER (WHERE 'doomed' = ANY (stored)) FROM stored_rows() stored, array_remove(stored, 'doomed') kept`

	others = ` FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()`
	// A pooler's connections stay, and must be idle and hold nothing.
	busy = ` AND (state IS DISTINCT FROM 'idle' OR pid IN (SELECT pid FROM pg_locks))`
)

// state is what a database holds.
type state struct {
	Catalog string
	// Kept sums up the values that no push may lose, and Doomed counts the rows with an approved loss.
	Kept, Doomed string
}

// observer is a direct connection, which comes back after a restart.
type observer struct {
	url  string
	conn *pgconn.PgConn
}

// ask returns the first row of a script's last statement.
func (o *observer) ask(t *testing.T, script string) []string {
	t.Helper()
	var err error
	if o.conn == nil || o.conn.Ping(t.Context()) != nil {
		o.conn, err = pgconn.Connect(t.Context(), o.url)
		require.NoError(t, err)
	}
	results, err := o.conn.Exec(t.Context(), script).ReadAll()
	require.NoError(t, err, script)
	var row []string
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		for _, value := range rows[0] {
			row = append(row, string(value))
		}
	}
	return row
}

func (o *observer) state(t *testing.T) state {
	t.Helper()
	rows := o.ask(t, rowsQuery)
	return state{Catalog: o.ask(t, catalogQuery)[0], Kept: rows[0], Doomed: rows[1]}
}

// awaitNone waits until no other session meets the condition. The server ends one a moment after its client has gone.
func (o *observer) awaitNone(t *testing.T, condition string) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(2 * time.Millisecond) {
		left := o.ask(t, `SELECT string_agg(concat_ws(' ', pid, state, wait_event, query), E'\n')`+others+condition)[0]
		if left == "" {
			return
		}
		require.True(t, time.Now().Before(deadline), "left on the server:\n%s", left)
	}
}
