package postgres

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// dump adapts the output of pg_dump, which expects an empty database and a connection that ends with it.
type dump struct {
	// home is the schema of the history.
	home string
}

const (
	// dumpHeading is how far into a script the marks of a dump are looked for.
	dumpHeading = 4096
	noPath      = "SELECT pg_catalog.set_config('search_path', '', false)"
)

// dumpSettings are those that pg_dump makes for its own sake.
var dumpSettings = strings.Fields(`statement_timeout lock_timeout idle_in_transaction_session_timeout transaction_timeout
	client_encoding standard_conforming_strings escape_string_warning check_function_bodies xmloption client_min_messages row_security
	default_tablespace default_table_access_method default_toast_compression default_with_oids session_authorization`)

// asDump knows a dump by its first comment or, as people strip comments, by how it empties the search path.
func (d Dialect) asDump(script string) *dump {
	heading := script[:min(len(script), dumpHeading)]
	if !strings.Contains(heading, "-- PostgreSQL database dump") && !strings.Contains(heading, noPath) {
		return nil
	}
	return &dump{home: d.home()}
}

func (d *dump) adapt(statement history.Statement, head []sqlscan.Token) (adapted history.Statement, changed bool) {
	switch {
	case statement.SQL == noPath:
		statement.SQL, statement.Scope, statement.Setting = "SET LOCAL search_path = ''", history.ForScript, "search_path"
	case head[0].Is("SET") && slices.Contains(dumpSettings, settingName(statement.SQL, head)):
		statement = forTheDumpOnly(statement, head)
	case d.concernsHistory(head):
		// The source's history is not this database's, whose table is there already.
		statement = history.Statement{Line: statement.Line}
	case len(head) == 3 && sqlscan.Starts(head, "CREATE SCHEMA") && (head[2].Name() == d.home || head[2].Name() == "public"):
		statement.SQL = "CREATE SCHEMA IF NOT EXISTS " + head[2].Text
	default:
		return statement, false
	}
	return statement, true
}

// forTheDumpOnly makes a setting end with each transaction, which repeats it. So it reaches no later script, and no pooler.
func forTheDumpOnly(statement history.Statement, head []sqlscan.Token) history.Statement {
	statement.Scope, statement.Setting = history.ForScript, settingName(statement.SQL, head)
	statement.Authorizes = statement.Setting == "session_authorization"
	switch {
	// From version 17, pg_dump writes this even for a server that lacks the setting.
	case statement.Setting == "transaction_timeout" && head[len(head)-1].Text == "0":
		statement.SQL = noTransactionTimeout
	case !head[1].Is("SESSION") || statement.Authorizes:
		statement.SQL = "SET LOCAL" + statement.SQL[len("SET"):]
	}
	return statement
}

// historyStatements are the starts of those that pg_dump writes for a table, up to its name.
var historyStatements = []string{
	"CREATE TABLE", "DROP TABLE IF EXISTS", "DROP TABLE", "COPY", "INSERT INTO",
	"ALTER TABLE IF EXISTS ONLY", "ALTER TABLE ONLY", "ALTER TABLE",
}

func (d *dump) concernsHistory(head []sqlscan.Token) bool {
	at := slices.IndexFunc(head, func(token sqlscan.Token) bool { return token.IsName() && token.Value() == history.Table })
	if at < 3 || !head[at-1].Is(".") || head[at-2].Name() != d.home {
		return false
	}
	return slices.ContainsFunc(historyStatements, func(start string) bool {
		return strings.Count(start, " ")+1 == at-2 && sqlscan.Starts(head, start)
	})
}
