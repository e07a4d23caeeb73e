package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// Split cuts a script where SQLite would: at a semicolon, and in a trigger only at the one after "; END".
func (Dialect) Split(script string) ([]history.Statement, error) {
	list, err := scan(script)
	if err != nil {
		return nil, err
	}
	var statements []history.Statement
	line, counted, explicit := 1, 0, false
	for len(list) > 0 {
		end, whole := statementEnd(list)
		if own := list[:end]; end > 0 {
			line, counted = line+strings.Count(script[counted:own[0].start], "\n"), own[0].start
			if !whole {
				return nil, fmt.Errorf("the trigger on line %d has no END", line)
			}
			statement := describe(history.Statement{SQL: span(script, own), Line: line}, own)
			if statement.SQL == "" {
				explicit = statement.Role == history.Begin
			}
			// SQLite ignores this within the script's own transaction, so a DROP after it does not cascade.
			if !explicit || statement.SQL != KeysOn {
				statements = append(statements, statement)
			}
		}
		list = list[min(end+1, len(list)):]
	}
	return statements, nil
}

func statementEnd(list []token) (end int, whole bool) {
	head := list
	for len(head) > 0 && head[0].is("EXPLAIN", "QUERY", "PLAN") {
		head = head[1:]
	}
	trigger := starts(head, "CREATE TRIGGER", "CREATE TEMP TRIGGER", "CREATE TEMPORARY TRIGGER")
	ends := func(i int) bool { return !trigger || starts(list[i-2:], "; END") }
	for i, t := range list {
		if t.text == ";" && ends(i) {
			return i, true
		}
	}
	return len(list), ends(len(list))
}

// describe says how a statement stands to transactions and settings.
func describe(statement history.Statement, list []token) history.Statement {
	if starts(list, "PRAGMA MAIN .") {
		list = slices.Concat(list[:1], list[3:])
	}
	switch {
	case starts(list, "BEGIN") && control(list):
		statement.SQL, statement.Role = "", history.Begin
	case starts(list, "COMMIT", "END") && control(list):
		statement.SQL, statement.Role = "", history.Commit
	case starts(list, "ROLLBACK") && control(list):
		statement.SQL, statement.Role = "", history.Rollback
	case starts(list, "VACUUM", "DETACH", "PRAGMA JOURNAL_MODE", "PRAGMA WAL_CHECKPOINT", "PRAGMA SYNCHRONOUS", "PRAGMA TEMP_STORE"):
		statement.Role = history.Alone
	case len(list) > 3 && list[0].is("PRAGMA") && fold(list[1].name()) == "FOREIGN_KEYS":
		statement.SQL, statement.Scope = KeysOff, history.ForDeploy
		if value := fold(list[3].name()); slices.Contains([]string{"ON", "YES", "TRUE"}, value) || strings.IndexAny(strings.TrimLeft(value, "0"), "123456789") == 0 {
			statement.SQL = KeysOn
		}
	case starts(list, "PRAGMA LEGACY_ALTER_TABLE"):
		statement.Scope = history.ForDeploy
	}
	return statement
}

// control tells a whole transaction's BEGIN or end from ROLLBACK TO, and from one that lacks its semicolon.
func control(list []token) bool {
	rest := list[1:]
	if starts(rest, "DEFERRED", "IMMEDIATE", "EXCLUSIVE") {
		rest = rest[1:]
	}
	return len(rest) == 0 || starts(rest, "TRANSACTION") && len(rest) <= 2
}
