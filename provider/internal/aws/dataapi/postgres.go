package dataapi

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// PostgreSQL is Aurora PostgreSQL. What must outlive a call is kept in settings that are local to
// the transaction: they need no privilege, and cannot leak into the Data API's pool.
var PostgreSQL Flavor = postgreSQL{}

type postgreSQL struct{}

var (
	sqlState = regexp.MustCompile(`(?is)^(.*?)[;,(\s]*SQLState:? ?(\w{5})\)?\s*$`)
	severity = regexp.MustCompile(`^(?s).*?\b(?:ERROR|FATAL): +`)
	// trailer is what follows the message proper. Its Detail can hold the values of rows.
	trailer    = regexp.MustCompile(`(?is)[;\s]+(?:Detail|Hint|Position|Where): .*`)
	noDatabase = regexp.MustCompile(`database ".*" does not exist`)
	selecting  = regexp.MustCompile(`(?i)^\s*(?:SELECT|WITH)\b`)
)

func (p postgreSQL) session(d *Database, name string) session.Session {
	return &Session{caller: caller{Database: d, name: name}, pooled: p}
}

func (postgreSQL) maintenanceDatabase() string { return "postgres" }

func (postgreSQL) createDatabase(name string) string {
	return `CREATE DATABASE "` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func (postgreSQL) creationRace(rejection *session.Error) (exists, busy bool) {
	return rejection.State == "42P04" || rejection.State == "23505", rejection.State == "55006"
}

func (postgreSQL) rejection(message string) *failure.Error {
	var state string
	switch parts := sqlState.FindStringSubmatch(message); {
	case parts != nil:
		message, state = parts[1], parts[2]
	// A failed login may come without its state.
	case strings.Contains(message, "authentication failed"):
		state = "28P01"
	case noDatabase.MatchString(message):
		state = "3D000"
	default:
		return nil
	}
	return postgres.Classify(&session.Error{State: state, Message: trailer.ReplaceAllString(severity.ReplaceAllString(message, ""), "")})
}

func (postgreSQL) stage(sql string) []string {
	var statements []string
	soFar := "''"
	for piece := range slices.Chunk([]byte(base64.StdEncoding.EncodeToString([]byte(sql))), maxSQL-1000) {
		statements = append(statements, fmt.Sprintf("SELECT length(set_config('dbmigrate.sql', %s || '%s', true))", soFar, piece))
		soFar = "current_setting('dbmigrate.sql')"
	}
	return append(statements, do("BEGIN EXECUTE convert_from(decode("+soFar+", 'base64'), 'UTF8'); END"))
}

func (postgreSQL) keep(query string) string {
	const (
		keeping = `set_config('dbmigrate.rows', encode(convert_to(coalesce(%s, '[]')::text, 'UTF8'), 'base64'), true)`
		// A plan prints little more than its query.
		longExplain = pieceSize / 4
	)
	switch {
	case selecting.MatchString(query):
		// Columns go by their places, since their names repeat.
		return pieces(fmt.Sprintf(keeping, "(SELECT json_agg(ARRAY(SELECT value FROM json_each_text(row_to_json(dbmigrate_row)))) FROM ("+query+"\n) dbmigrate_row)"), 0)
	case strings.HasPrefix(query, "EXPLAIN") && len(query) > longExplain:
		return do("DECLARE line text; lines json[]; BEGIN FOR line IN EXECUTE " + postgres.Literal(query) +
			" LOOP lines = lines || json_build_array(line); END LOOP; PERFORM " + fmt.Sprintf(keeping, "to_json(lines)") + "; END")
	}
	return ""
}

func (postgreSQL) page(offset int) string { return pieces("current_setting('dbmigrate.rows')", offset) }

// pieces needs its OFFSET for text to be evaluated once.
func pieces(text string, offset int) string {
	return fmt.Sprintf("SELECT substr(kept, place, %d) FROM (SELECT %s AS kept OFFSET 0) k, generate_series(%d, least(length(kept), %d), %[1]d) place ORDER BY place",
		pieceSize, text, offset+1, offset+pageSize)
}

func (postgreSQL) catch(sql string) string {
	return do("BEGIN PERFORM set_config('dbmigrate.error', '', true); EXECUTE " + postgres.Literal(sql) +
		"; EXCEPTION WHEN OTHERS OR query_canceled THEN PERFORM set_config('dbmigrate.error', left(SQLERRM, 4000) || '; SQLState: ' || SQLSTATE, true); END")
}

func (postgreSQL) caught() string { return "SELECT current_setting('dbmigrate.error')" }

func do(block string) string { return "DO " + postgres.Literal(block) }

// mark is no query, so the transaction's isolation level can still be set after it.
func (postgreSQL) mark(label string) string {
	return "SET LOCAL application_name = " + postgres.Literal(label)
}

func (postgreSQL) activity(label string) string {
	return "SELECT CASE state WHEN 'active' THEN '" + running + "' WHEN 'idle in transaction' THEN '" + resting + "' ELSE state END, query" + backend(label)
}

func (postgreSQL) cancel(label string) string {
	return "SELECT pg_cancel_backend(pid)::text" + backend(label) + " AND state = 'active'"
}

func backend(label string) string {
	return " FROM pg_stat_activity WHERE backend_type = 'client backend' AND (application_name = " + postgres.Literal(label) +
		" OR starts_with(query, " + postgres.Literal(tag(label)) + "))"
}
