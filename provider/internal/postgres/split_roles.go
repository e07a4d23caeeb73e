package postgres

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// These go by the text, so as to see into a DO block. A false match only makes a deploy more careful.
var (
	temporaryTable = regexp.MustCompile(`(?i)\b(CREATE|INTO)\s+((GLOBAL|LOCAL)\s+)?TEMP(ORARY)?\s|\bpg_temp\.`)
	endsAtCommit   = regexp.MustCompile(`(?i)\bON\s+COMMIT\s+(DROP|DELETE)\b`)
)

// describe says how a statement stands to transactions and settings. It need not know all that
// cannot be in a transaction: Remedy learns of the rest from the server.
func describe(statement history.Statement, head []string) []history.Statement {
	configures := starts(head, "SELECT SET_CONFIG", "SELECT PG_CATALOG . SET_CONFIG")
	switch {
	case starts(head, "BEGIN", "START TRANSACTION"):
		return []history.Statement{begins(statement)}
	case starts(head, "COMMIT", "END", "ROLLBACK", "ABORT"):
		return ends(statement, head)
	case starts(head, "CREATE INDEX CONCURRENTLY", "CREATE UNIQUE INDEX CONCURRENTLY", "DROP INDEX CONCURRENTLY", "VACUUM", "ALTER SYSTEM",
		"CREATE DATABASE", "DROP DATABASE", "CREATE TABLESPACE", "DROP TABLESPACE"),
		starts(head, "REINDEX", "ALTER TABLE") && slices.Contains(head, "CONCURRENTLY"):
		statement.Role = history.Alone
	case starts(head, "SET TRANSACTION", "SET TRANSACTION_ISOLATION", "SET LOCAL TRANSACTION"):
		statement.Early = true
	case starts(head, "SET LOCAL", "SET CONSTRAINTS", "LOCK", "SAVEPOINT"):
		statement.Local = true
	case starts(head, "SET", "RESET"), configures && slices.Equal(head[max(len(head)-2, 0):], []string{"FALSE", ")"}):
		statement.Scope = history.ForDeploy
		// pg_dump empties the search path, under which no later script of Prisma's could run.
		if setsSearchPath(head) && slices.Contains(head, "''") {
			statement.Scope = history.ForScript
		}
	case configures:
		statement.Local = true
	case starts(head, "CREATE", "SELECT", "WITH", "DO") && !definesRoutine(head) && temporaryTable.MatchString(statement.SQL):
		statement.Local = endsAtCommit.MatchString(statement.SQL)
		statement.Lingers = !statement.Local
	}
	return []history.Statement{statement}
}

func setsSearchPath(head []string) bool {
	return starts(head, "SET SCHEMA") || slices.ContainsFunc(head, func(token string) bool {
		return strings.EqualFold(strings.Trim(token, `'"`), "search_path")
	})
}

// begins keeps only the transaction's modes. Anything else there is for the server to reject.
func begins(statement history.Statement) history.Statement {
	modes := tokens(statement.SQL)[1:]
	if starts(modes, "WORK", "TRANSACTION") {
		modes = modes[1:]
	}
	statement.Role, statement.SQL = history.Begin, ""
	if len(modes) > 0 {
		statement.SQL, statement.Early = "SET TRANSACTION "+strings.Join(modes, " "), true
	}
	return statement
}

func ends(statement history.Statement, head []string) []history.Statement {
	end := history.Statement{Line: statement.Line, Role: history.Commit}
	if starts(head, "ROLLBACK", "ABORT") {
		end.Role = history.Rollback
	}
	rest := head[1:]
	if starts(rest, "WORK", "TRANSACTION") {
		rest = rest[1:]
	}
	switch strings.Join(rest, " ") {
	case "", "AND NO CHAIN":
		return []history.Statement{end}
	case "AND CHAIN":
		return []history.Statement{end, {Line: statement.Line, Role: history.Begin}}
	}
	// ROLLBACK TO a savepoint ends nothing.
	return []history.Statement{statement}
}
