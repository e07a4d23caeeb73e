package sqlite

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// headLength is how many of a statement's tokens it takes to tell its kind.
const headLength = 8

// splitter cuts a script where SQLite would: at a semicolon, and in a trigger only at the one after "; END".
type splitter struct {
	script  string
	scanner sqlscan.Scanner
	// err is set if the whole script is refused.
	err error
	// dump says that the sqlite3 shell's .dump wrote the script.
	dump         bool
	historyTable string
	// inTransaction says that the script has begun a transaction, and pastFirst that a statement has been read.
	inTransaction, pastFirst bool
	// head has the first tokens of the latest statement.
	head [headLength]sqlscan.Token
}

// Syntax implements history.Dialect.
func (Dialect) Syntax() sqlscan.Dialect { return sqlscan.SQLite }

// Split implements history.Dialect.
func (Dialect) Split(script string, historyTable catalog.Name) history.Splitter {
	script, err := sqlscan.SQLite.EndCommentsWithLF(script)
	if err == nil {
		err = checkDump(script)
	}
	return &splitter{script: script, scanner: sqlscan.SQLite.Scan(script), err: err, dump: isDump(script), historyTable: historyTable.Name}
}

func (s *splitter) Clone() history.Splitter { return new(*s) }

func (s *splitter) Next(list []history.Statement) ([]history.Statement, error) {
	if s.err != nil {
		return list, s.err
	}
	if s.scanner.Offset == len(s.script) {
		return list, io.EOF
	}
	statement, head, err := s.read()
	if err != nil || len(head) == 0 {
		return list, err
	}
	if statement, s.pastFirst = classifyStatement(statement, head), true; statement.SQL == "" {
		s.inTransaction = statement.Kind == history.Begin
	}
	// SQLite ignores this within the script's own transaction, so a DROP after it does not cascade.
	if s.inTransaction && statement.SQL == KeysOn {
		return list, nil
	}
	return append(list, s.adapt(statement, head)), nil
}

// read gives the next statement, without the comments around it. Its head is empty if it has no tokens.
func (s *splitter) read() (statement history.Statement, head []sqlscan.Token, err error) {
	var last sqlscan.Token
	afterEnd := false
	for head = s.head[:0]; ; {
		token := s.scanner.Next()
		switch {
		// SQLite lets a comment run to the end, but one that has swallowed statements is a mistake.
		case token.Unclosed && (token.Kind != sqlscan.Comment || strings.Contains(token.Text, ";") || !s.pastFirst && len(head) == 0):
			return statement, nil, fmt.Errorf("the quote or comment that opens on line %d is never closed", s.scanner.Line(token.Start))
		case token.Kind == sqlscan.Comment:
			continue
		case len(head) == 0 && token.Is("."):
			return statement, nil, fmt.Errorf("line %d has a command of the sqlite3 shell, which is not SQL. Only SQL can be deployed",
				s.scanner.Line(token.Start))
		}
		if token.Kind == sqlscan.End || token.Text == ";" && (afterEnd || !makesTrigger(head)) {
			break
		}
		if len(head) < headLength {
			head = append(head, token)
		}
		last, afterEnd = token, last.Text == ";" && token.Is("END")
	}
	if len(head) > 0 {
		statement = history.Statement{SQL: s.script[head[0].Start:last.End()], Line: s.scanner.Line(head[0].Start)}
	}
	if makesTrigger(head) && !afterEnd {
		err = fmt.Errorf("the trigger on line %d has no END", statement.Line)
	}
	return statement, head, err
}

func makesTrigger(head []sqlscan.Token) bool {
	for len(head) > 0 && head[0].Is("EXPLAIN", "QUERY", "PLAN") {
		head = head[1:]
	}
	return sqlscan.Starts(head, "CREATE TRIGGER", "CREATE TEMP TRIGGER", "CREATE TEMPORARY TRIGGER")
}

// classifyStatement marks a statement with how it relates to transactions and settings.
func classifyStatement(statement history.Statement, head []sqlscan.Token) history.Statement {
	if sqlscan.Starts(head, "PRAGMA MAIN .") {
		head = slices.Concat(head[:1], head[3:])
	}
	starts := func(phrases ...string) bool { return sqlscan.Starts(head, phrases...) }
	switch {
	case starts("BEGIN") && controlsTransaction(head):
		statement.SQL, statement.Kind = "", history.Begin
	case starts("COMMIT", "END") && controlsTransaction(head):
		statement.SQL, statement.Kind = "", history.Commit
	case starts("ROLLBACK") && controlsTransaction(head):
		statement.SQL, statement.Kind = "", history.Rollback
	case starts("VACUUM", "DETACH", "PRAGMA JOURNAL_MODE", "PRAGMA WAL_CHECKPOINT", "PRAGMA SYNCHRONOUS", "PRAGMA TEMP_STORE"):
		statement.Kind = history.Alone
	case len(head) > 3 && head[0].Is("PRAGMA") && fold(head[1].Name()) == "FOREIGN_KEYS":
		statement.SQL, statement.Scope, statement.Setting = KeysOff, history.ForDeploy, "foreign_keys"
		value := fold(head[3].Name())
		if slices.Contains([]string{"ON", "YES", "TRUE"}, value) || strings.IndexAny(strings.TrimLeft(value, "0"), "123456789") == 0 {
			statement.SQL = KeysOn
		}
	case starts("PRAGMA LEGACY_ALTER_TABLE") && len(head) > 2:
		statement.Scope, statement.Setting = history.ForDeploy, "legacy_alter_table"
	case starts("ATTACH", "CREATE TEMP", "CREATE TEMPORARY", "CREATE TABLE TEMP ."):
		statement.LeavesState = true
	}
	return statement
}

// controlsTransaction reports whether a statement only begins or ends a transaction. ROLLBACK TO does not,
// and neither does a BEGIN that lacks its semicolon and so runs into the next statement.
func controlsTransaction(head []sqlscan.Token) bool {
	rest := head[1:]
	if sqlscan.Starts(rest, "DEFERRED", "IMMEDIATE", "EXCLUSIVE") {
		rest = rest[1:]
	}
	return len(rest) == 0 || rest[0].Is("TRANSACTION") && len(rest) <= 2
}
