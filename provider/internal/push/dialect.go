// Package push is the builtin engine: it brings a database to a Prisma schema in one cycle of lock,
// inspect, plan, guard and apply. What differs between databases is behind Dialect.
package push

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Dialect is one kind of database.
type Dialect interface {
	plan.Rules

	// Lower returns the catalog that Prisma would make for the schema.
	Lower(schema *psl.Schema) (*catalog.Database, error)
	// Spell writes a type for a message.
	Spell(catalog.Type) string
	// Render writes a plan's SQL without a database, and so without its hand-made objects.
	Render(*plan.Plan) Script

	// Observe readies a new transaction for a plan that will not be applied.
	Observe(ctx context.Context, db session.Session) error
	// Lock readies a new transaction for a push, and reports whether it got the migration lock.
	// It does not wait.
	Lock(ctx context.Context, db session.Session) (bool, error)
	// Inspect reads the part of the database that wanted manages.
	Inspect(ctx context.Context, db session.Session, wanted *catalog.Database) (*catalog.Database, error)
	// Reconcile gives the live catalog the schema's spelling wherever the two mean the same.
	Reconcile(ctx context.Context, db session.Session, p *plan.Plan) error
	// Prepare writes a plan's SQL, with what it takes to keep the database's hand-made objects.
	Prepare(ctx context.Context, db session.Session, p *plan.Plan) (Script, error)
	// Count returns, for each hazard, how many rows make it real, or Some.
	Count(ctx context.Context, db session.Session, p *plan.Plan, hazards []plan.Hazard) ([]int64, error)
	// Hold keeps writers out of the tables until the transaction ends.
	Hold(ctx context.Context, db session.Session, tables []*catalog.Table) error
}

// Stepwise is a Dialect whose statements each commit as they run. Its script has no prelude, and
// has the renames of tables and columns first.
type Stepwise interface {
	// Run sends a statement. It has session.ErrNotRun in the chain of an error after which that was taken back.
	Run(ctx context.Context, db session.Session, statement Statement) error
	// Unhold ends a Hold.
	Unhold(ctx context.Context, db session.Session) error
	// Release undoes what Observe or Lock did to the connection, which outlasts the transaction.
	Release(ctx context.Context, db session.Session) error
}

// Some is the count for a cast that the server rejected: at least one value does not fit at all.
const Some = -1

// Script is a plan as SQL.
type Script struct {
	// Prelude loses nothing, and must commit before the rest can run.
	Prelude    []Statement
	Statements []Statement
	// Stages, if there are any, are the Statements in parts that each commit.
	Stages []Stage
	// Casualties are the hand-made objects that the statements destroy.
	Casualties []Casualty
	// Obstacles are the reasons, other than rows, why the statements cannot run.
	Obstacles []string
	// Notes say what will rewrite or block a large table. See Blocks.
	Notes []string
	// Warnings name the hand-made objects that may not work afterwards.
	Warnings []string
}

// Statement is one SQL statement.
type Statement struct {
	SQL string
	// Hint is the next step if the server rejects it.
	Hint string
	// Steps are those that it carries out. Only a Stepwise dialect needs to say.
	Steps []plan.Step
	// FillsNulls says that the server would make up a value for a NULL in a column that becomes required.
	FillsNulls bool
}

// Casualty is a hand-made object that goes with a change to Object.
type Casualty struct {
	Object plan.Object
	// Change is what happens to Object, and What names the hand-made object.
	Change, What string
}

// SQL returns the text of the statements.
func SQL(statements ...[]Statement) []string {
	var texts []string
	for _, list := range statements {
		for _, statement := range list {
			texts = append(texts, statement.SQL)
		}
	}
	return texts
}
