package mysql

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// dumpMargin is how far from a script's start or end the marks of a dump are looked for.
const dumpMargin = 4096

// dump adapts the output of mysqldump and mariadb-dump. Its zero value is for any other script, and changes nothing.
type dump struct {
	is           bool
	historyTable string
	// inUTF8 says that its text is UTF-8, so that a string which is not must be the bytes of a binary column.
	inUTF8 bool
	// restores says that it ends by setting back what it has set.
	restores bool
}

func asDump(script, historyTable string) dump {
	start, end := script[:min(len(script), dumpMargin)], script[max(len(script)-dumpMargin, 0):]
	if !strings.Contains(start, "-- MySQL dump") && !strings.Contains(start, "-- MariaDB dump") &&
		!strings.Contains(start, "/*!40101 SET @OLD_CHARACTER_SET_CLIENT=") {
		return dump{}
	}
	// After this, a dump only sets SQL_NOTES or NOTE_VERBOSITY back. Anything else was added, and may be meant for later scripts.
	_, added, restores := strings.Cut(end, "SET COLLATION_CONNECTION=@OLD_COLLATION_CONNECTION")
	for token := range sqlscan.MySQL.Tokens(added[min(len(" */"), len(added)):]) {
		restores = restores && (token.Kind != sqlscan.Word || strings.Contains(token.Text, "NOTE") || token.Is("SET"))
	}
	return dump{is: true, historyTable: historyTable, inUTF8: strings.Contains(start, "SET NAMES utf8"), restores: restores}
}

// adapt replaces a statement that it leaves out by one that does nothing, so that notes of progress count the same.
func (d dump) adapt(statement *history.Statement, words []string) {
	if !d.is {
		return
	}
	if statement.LeavesState && d.restores && words[0] == "SET" {
		statement.Scope = history.ForScript
	}
	switch {
	// The source's GTIDs are not this server's, and without the binary log no replica would get the migration.
	case words[0] == "SET" && (slices.Contains(words, ".GTID_PURGED") || slices.Contains(words, ".SQL_LOG_BIN")):
		statement.SQL = doNothing
	// The dump would drop this database's history, and put the source's in its place.
	case d.concernsHistory(statement.SQL):
		statement.SQL = doNothing
	case d.inUTF8 && oneOf(words[0], "INSERT", "REPLACE") && !utf8.ValidString(statement.SQL):
		statement.SQL = withHexadecimalBytes(statement.SQL)
	}
}

const doNothing = "DO 0"

// concernsHistory reports whether the first name in quotes is the history's, in a statement that a dump has for each table.
func (d dump) concernsHistory(sql string) bool {
	for token := range sqlscan.MySQL.Tokens(sql) {
		if token.Kind != sqlscan.Executable &&
			!token.Is("DROP", "CREATE", "ALTER", "LOCK", "INSERT", "REPLACE", "IGNORE", "INTO", "TABLE", "TABLES", "IF", "NOT", "EXISTS") {
			return token.Kind == sqlscan.QuotedName && token.Value() == d.historyTable
		}
	}
	return false
}

// withHexadecimalBytes writes the strings that are not text as --hex-blob would, so that any transport can carry them.
func withHexadecimalBytes(sql string) string {
	var written strings.Builder
	done := 0
	for token := range sqlscan.MySQL.Tokens(sql) {
		if token.Kind == sqlscan.String && !utf8.ValidString(token.Text) {
			written.WriteString(sql[done:token.Start])
			written.WriteString(" X'" + hex.EncodeToString([]byte(token.Value())) + "'")
			done = token.End()
		}
	}
	written.WriteString(sql[done:])
	return written.String()
}
