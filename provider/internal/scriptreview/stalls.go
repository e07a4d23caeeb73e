package scriptreview

import (
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// OperationKind is a sort of work that may hold up a table's users.
type OperationKind int

// The kinds of operation. Those that a statement asks not to block, as with CONCURRENTLY or NOT VALID, are left out.
const (
	// AlterTable comes once for each of MySQL's statements that alter a table, before their actions.
	AlterTable OperationKind = iota
	BuildIndex
	DropIndex
	Reindex
	// AddKey is a constraint that needs an index, or an index that ALTER TABLE adds.
	AddKey
	DropPrimaryKey
	AddForeignKey
	AddCheck
	Validate
	SetNotNull
	AddColumn
	DropColumn
	ChangeType
	ChangeEngine
	Attach
	// Rewrite stores every row anew, and Compact does so only to save space or to sort them.
	Rewrite
	Compact
	Refresh
	Lock
	// WriteAll updates or deletes every row, WriteSome those that meet a condition, and Copy reads them into another table.
	WriteAll
	WriteSome
	Copy
	// Recount is our own count of a column's values, under a Hold.
	Recount
)

// Operation is one piece of work on a stored table.
type Operation struct {
	Kind  OperationKind
	Table *Table
	// Statement is all of it. Clause is an index's or a key's definition, what follows a new column's type, or an engine's name.
	Statement, Clause []sqlscan.Token
	// From and To are a column's definitions, and Computes says that a USING clause does more than cast.
	From, To catalog.Column
	Computes bool
	// Locked says that the transaction has altered the table, and KeysOff that foreign keys are not being checked.
	Locked, KeysOff bool
}

type stall struct{ script, message string }

// stallKey keeps a script of many like statements to one stall.
type stallKey struct {
	script, what string
	table        *table
}

// operate notes a stall, if an operation blocks a large table. what is as in "building index i".
func (w *walk) operate(t *table, what string, operation Operation) {
	key := stallKey{w.at.script, what, t}
	if t.origin == nil || w.stalled[key] {
		return
	}
	if message := w.stallMessage(t, what, operation); message != "" {
		w.stalled[key], w.stalls = true, append(w.stalls, stall{w.at.script, message})
	}
}

// stallMessage is empty for an operation that does not block, and for a table that is new, small or emptied.
func (w *walk) stallMessage(t *table, what string, operation Operation) string {
	if t.origin == nil || len(t.rows) == 0 || !w.offline && t.origin.Size.Bytes < program.LargeTable {
		return ""
	}
	operation.Table, operation.Statement, operation.Locked, operation.KeysOff = t.origin.Table, w.statement, w.locked[t], w.now.keysOff
	effect, remedy := w.dialect.Blocks(operation)
	if effect == "" {
		return ""
	}
	if w.offline {
		w.needed = w.needed || !w.knownEmpty(t.origin.Name.Namespace)
		for _, name := range t.names {
			w.scope.Sized = append(w.scope.Sized, name.Name)
		}
	}
	return fmt.Sprintf("%s, in %s. %s", program.StallMessage(w.label(t.name), t.origin.Size, what, effect), w.at, remedy)
}
