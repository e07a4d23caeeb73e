package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// scriptRoles says of each statement how it stands to transactions, and spells out the commits that
// the server makes by itself.
type scriptRoles struct {
	statements []history.Statement
	// open says that the script has started a transaction.
	open, usesInsertID bool
}

var (
	transactional = strings.Fields("SELECT INSERT UPDATE DELETE REPLACE WITH VALUES TABLE ( DO SHOW EXPLAIN USE PREPARE DEALLOCATE SAVEPOINT RELEASE ROLLBACK SET")
	// loneSettings commit, outlast a rollback for others, or are refused in a transaction.
	loneSettings = strings.Fields("AUTOCOMMIT PASSWORD ROLE STATEMENT GLOBAL PERSIST PERSIST_ONLY TRANSACTION SQL_LOG_BIN BINLOG_FORMAT GTID_NEXT")
)

func (r *scriptRoles) add(statement history.Statement, found nesting) error {
	words := found.words
	verb, has := words[0], func(word string) bool { return slices.Contains(words, word) }
	temporary := len(words) > 1 && words[1] == "TEMPORARY"
	switch {
	case verb == "BEGIN" && !found.program, verb == "START" && has("TRANSACTION"):
		r.end(history.Commit, statement.Line)
		r.begin(statement.Line)
		return nil
	case verb == "ROLLBACK" && !has("TO") && !r.open:
		return fmt.Errorf("the ROLLBACK at line %d would undo nothing: it needs a START TRANSACTION, with no change of the schema after it", statement.Line)
	case verb == "COMMIT", verb == "ROLLBACK" && !has("TO"):
		r.end(map[string]history.Role{"COMMIT": history.Commit, "ROLLBACK": history.Rollback}[verb], statement.Line)
		if chain := slices.Index(words, "CHAIN"); chain > 0 && words[chain-1] != "NO" {
			r.begin(statement.Line)
		}
		return nil
	// A procedure may commit, but a script that calls one in a transaction says that it does not.
	case temporary, r.open && verb == "CALL":
	case !slices.Contains(transactional, verb), verb == "SET" && setsAlone(words):
		r.end(history.Commit, statement.Line)
		statement.Role = history.Alone
	}
	variable := slices.ContainsFunc(words, func(word string) bool { return word[0] == '@' })
	statement.Lingers = temporary || oneOf(verb, "SET", "USE", "PREPARE", "CALL") ||
		statement.Role == history.Plain && (variable || r.usesInsertID)
	r.statements = append(r.statements, statement)
	return nil
}

func setsAlone(words []string) bool {
	return !slices.Contains(words, "SELECT") &&
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(loneSettings, strings.TrimLeft(word, "@.")) })
}

// begin is Early because what comes before it has committed, and is out of a ROLLBACK's reach.
func (r *scriptRoles) begin(line int) {
	r.statements, r.open = append(r.statements, history.Statement{Line: line, Role: history.Begin, Early: true}), true
}

func (r *scriptRoles) end(role history.Role, line int) {
	if r.open {
		r.statements, r.open = append(r.statements, history.Statement{Line: line, Role: role}), false
	}
}
