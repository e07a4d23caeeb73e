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
	// open says that the script has started a transaction.
	open, usesInsertID bool
}

var transactional = strings.Fields(`SELECT INSERT UPDATE DELETE REPLACE WITH VALUES TABLE ( DO SHOW EXPLAIN USE
	PREPARE DEALLOCATE SAVEPOINT RELEASE ROLLBACK SET`)

// add appends what a statement stands for.
func (r *scriptRoles) add(list []history.Statement, statement history.Statement, found summary) ([]history.Statement, error) {
	words, line := found.words, statement.Line
	verb, has := words[0], func(word string) bool { return slices.Contains(words, word) }
	temporary := len(words) > 1 && words[1] == "TEMPORARY"
	switch {
	case verb == "BEGIN" && !found.program, verb == "START" && has("TRANSACTION"):
		return r.begin(r.end(list, history.Commit, line), line), nil
	case verb == "ROLLBACK" && !has("TO") && !r.open:
		return list, fmt.Errorf("the ROLLBACK at line %d would undo nothing: "+
			"it needs a START TRANSACTION, with no change of the schema after it", line)
	case verb == "COMMIT", verb == "ROLLBACK" && !has("TO"):
		list = r.end(list, map[string]history.Role{"COMMIT": history.Commit, "ROLLBACK": history.Rollback}[verb], line)
		if chain := slices.Index(words, "CHAIN"); chain > 0 && words[chain-1] != "NO" {
			list = r.begin(list, line)
		}
		return list, nil
	// A procedure may commit, but a script that calls one in a transaction says that it does not.
	case temporary, r.open && verb == "CALL":
	case !slices.Contains(transactional, verb), found.setsAlone && !found.hasSelect:
		list, statement.Role = r.end(list, history.Commit, line), history.Alone
	}
	statement.Lingers = temporary || oneOf(verb, "SET", "USE", "PREPARE", "CALL") ||
		statement.Role == history.Plain && (found.hasVariable || r.usesInsertID)
	return append(list, statement), nil
}

// begin is Early because what comes before it has committed, and is out of a ROLLBACK's reach.
func (r *scriptRoles) begin(list []history.Statement, line int) []history.Statement {
	r.open = true
	return append(list, history.Statement{Line: line, Role: history.Begin, Early: true})
}

func (r *scriptRoles) end(list []history.Statement, role history.Role, line int) []history.Statement {
	if !r.open {
		return list
	}
	r.open = false
	return append(list, history.Statement{Line: line, Role: role})
}
