package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// classifier marks each statement with how it relates to transactions. It adds a Commit wherever the server
// would commit the script's transaction implicitly.
type classifier struct {
	// open says that the script has started a transaction.
	open bool
	// usesInsertID says that the script reads LAST_INSERT_ID(), which any earlier statement may have set.
	usesInsertID bool
}

// transactional are the first words of the statements that do not commit.
var transactional = strings.Fields(`SELECT INSERT UPDATE DELETE REPLACE WITH VALUES TABLE ( DO SHOW EXPLAIN USE
	PREPARE DEALLOCATE SAVEPOINT RELEASE ROLLBACK SET`)

// add appends the statements that one of the script's stands for.
func (c *classifier) add(list []history.Statement, statement history.Statement, found summary) ([]history.Statement, error) {
	words, line := found.words, statement.Line
	verb, has := words[0], func(word string) bool { return slices.Contains(words, word) }
	temporary := len(words) > 1 && words[1] == "TEMPORARY"
	switch {
	case verb == "BEGIN" && !found.program, verb == "START" && has("TRANSACTION"):
		return c.begin(c.end(list, history.Commit, line), line), nil
	case verb == "ROLLBACK" && !has("TO") && !c.open:
		return list, fmt.Errorf("the ROLLBACK at line %d would undo nothing: "+
			"it needs a START TRANSACTION, with no change of the schema after it", line)
	case verb == "COMMIT", verb == "ROLLBACK" && !has("TO"):
		list = c.end(list, map[string]history.Kind{"COMMIT": history.Commit, "ROLLBACK": history.Rollback}[verb], line)
		if chain := slices.Index(words, "CHAIN"); chain > 0 && words[chain-1] != "NO" {
			list = c.begin(list, line)
		}
		return list, nil
	// A procedure may commit, but a script that calls one in a transaction says that it does not.
	case temporary, c.open && verb == "CALL":
	case !slices.Contains(transactional, verb), found.runsAlone && !found.hasSelect:
		list, statement.Kind = c.end(list, history.Commit, line), history.Alone
	}
	statement.LeavesState = temporary || oneOf(verb, "SET", "USE", "PREPARE", "CALL") ||
		statement.Kind == history.Plain && (found.hasVariable || c.usesInsertID)
	return append(list, statement), nil
}

// begin marks its statement MustBeFirst, because what comes before it has committed and a ROLLBACK must not undo that.
func (c *classifier) begin(list []history.Statement, line int) []history.Statement {
	c.open = true
	return append(list, history.Statement{Line: line, Kind: history.Begin, MustBeFirst: true})
}

func (c *classifier) end(list []history.Statement, kind history.Kind, line int) []history.Statement {
	if !c.open {
		return list
	}
	c.open = false
	return append(list, history.Statement{Line: line, Kind: kind})
}
