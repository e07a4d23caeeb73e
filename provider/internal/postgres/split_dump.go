package postgres

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// dump adapts the output of pg_dump, which expects an empty database and a connection that ends with it.
type dump struct {
	// home is the URL's schema.
	home         string
	historyTable catalog.Name
}

const (
	// dumpHeading is how far into a script the marks of a dump are looked for.
	dumpHeading     = 4096
	emptySearchPath = "SELECT pg_catalog.set_config('search_path', '', false)"
)

// noTransactionTimeout does nothing on a server before version 17, which lacks the setting.
const noTransactionTimeout = "SELECT pg_catalog.set_config(name, '0', true) FROM pg_catalog.pg_settings WHERE name = 'transaction_timeout'"

// dumpSettings are those that pg_dump sets only for the sake of its own statements.
var dumpSettings = strings.Fields(`statement_timeout lock_timeout idle_in_transaction_session_timeout transaction_timeout
	client_encoding standard_conforming_strings escape_string_warning check_function_bodies xmloption client_min_messages row_security
	default_tablespace default_table_access_method default_toast_compression default_with_oids session_authorization`)

// asDump recognises a dump by its first comment. People strip comments, so it also looks for how a dump empties the search path.
func (d Dialect) asDump(script string, historyTable catalog.Name) *dump {
	heading := script[:min(len(script), dumpHeading)]
	if !strings.Contains(heading, "-- PostgreSQL database dump") && !strings.Contains(heading, emptySearchPath) {
		return nil
	}
	return &dump{home: d.home(), historyTable: historyTable}
}

func (d *dump) adapt(statement history.Statement, head []sqlscan.Token) (adapted history.Statement, changed bool) {
	switch {
	case statement.SQL == emptySearchPath:
		statement.SQL, statement.Scope, statement.Setting = "SET LOCAL search_path = ''", history.ForScript, "search_path"
	case head[0].Is("SET") && slices.Contains(dumpSettings, settingName(statement.SQL, head)):
		statement = asLocalSetting(statement, head)
	case d.concernsHistory(head):
		// This database keeps its own history, and already has the table.
		statement = history.Statement{Line: statement.Line}
	case len(head) == 3 && sqlscan.Starts(head, "CREATE SCHEMA") &&
		slices.Contains([]string{"public", d.home, d.historyTable.Namespace}, head[2].Name()):
		statement.SQL = "CREATE SCHEMA IF NOT EXISTS " + head[2].Text
	default:
		return statement, false
	}
	return statement, true
}

// asLocalSetting turns a SET into a SET LOCAL, which each of the dump's transactions repeats.
// So the setting reaches no later script, and does not stay on a pooler's connection.
func asLocalSetting(statement history.Statement, head []sqlscan.Token) history.Statement {
	statement.Scope, statement.Setting = history.ForScript, settingName(statement.SQL, head)
	statement.SetsRole = statement.Setting == "session_authorization"
	switch {
	// From version 17, pg_dump writes this even for a server that lacks the setting.
	case statement.Setting == "transaction_timeout" && head[len(head)-1].Text == "0":
		statement.SQL = noTransactionTimeout
	case !head[1].Is("SESSION") || statement.SetsRole:
		statement.SQL = "SET LOCAL" + statement.SQL[len("SET"):]
	}
	return statement
}

// tableStatements are how pg_dump's statements about a table start, up to the table's name.
var tableStatements = []string{
	"CREATE TABLE", "DROP TABLE IF EXISTS", "DROP TABLE", "COPY", "INSERT INTO",
	"ALTER TABLE IF EXISTS ONLY", "ALTER TABLE ONLY", "ALTER TABLE",
}

func (d *dump) concernsHistory(head []sqlscan.Token) bool {
	at := slices.IndexFunc(head, func(token sqlscan.Token) bool { return token.IsName() && token.Value() == d.historyTable.Name })
	if at < 3 || !head[at-1].Is(".") || head[at-2].Name() != d.historyTable.Namespace {
		return false
	}
	return slices.ContainsFunc(tableStatements, func(start string) bool {
		return strings.Count(start, " ")+1 == at-2 && sqlscan.Starts(head, start)
	})
}
