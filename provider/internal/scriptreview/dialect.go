package scriptreview

import (
	"context"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Dialect is one kind of database. Inspect and Count are called in a transaction, which they leave as it was, also if they fail.
type Dialect interface {
	Syntax() sqlscan.Dialect
	// Home is the namespace of a name without one, as far as that is known without a database.
	Home() string
	Quote(name string) string
	// ReadType reads a type as a script spells it.
	ReadType(tokens []sqlscan.Token) catalog.Type
	Spell(catalog.Type) string

	// Present is a condition that a column has a value.
	Present(column string) string
	// Changes is a condition that a value does not survive a column's new definition. It is empty if every value would.
	Changes(from, to catalog.Column) string
	// Differs is a condition that an expression does not give back a column's value.
	Differs(expression string, from, to catalog.Column) string
	// Blocks says how an operation holds up a table's users, and how to write it so that it does not. Both are empty if it does not.
	Blocks(Operation) (effect, remedy string)
	// Hold keeps writers out of tables. rowsOnly says that the statement changes no structure.
	Hold(tables []catalog.Name, rowsOnly bool) Hold

	// Inspect and Count take a number of round trips that does not grow with the number of tables.
	Inspect(ctx context.Context, db session.Session, scope Scope, pace Pace) (*Catalog, error)
	Count(ctx context.Context, db session.Session, rows []Rows, pace Pace) ([]Outcome, error)
}

// Pace says how long a query may take.
type Pace int

const (
	// Hurried is for a review that only warns. A query gives up after HurriedLockWait or HurriedTime.
	Hurried Pace = iota
	// Patient is for a review that may refuse.
	Patient
	// Held is for a count under a Hold, which must see the latest rows.
	Held
)

// The limits of a Hurried query.
const (
	HurriedLockWait = time.Second
	HurriedTime     = 5 * time.Second
)

// Scope is the part of a database that scripts concern. Its lists may name what does not exist.
type Scope struct {
	Namespaces, Tables []string
	// Sized are the tables whose sizes matter, and Indexes are those whose tables do.
	Sized, Indexes []string
	// Everything asks for all tables, with their foreign keys and views, and for all types. AllSizes asks for their sizes too.
	Everything, AllSizes bool
	// Types asks for the enums and domains, and Checks for the NotNullChecks.
	Types, Checks bool
}

// Catalog is what a database has within a Scope.
type Catalog struct {
	// Path is the search path with which a script starts, and User is what "$user" stands for in one.
	Path []string
	User string
	// FoldsTables says that the names of tables match in any case.
	FoldsTables bool
	Tables      []*Table
	Types       []UserType
}

// Table is a live table. Of its indexes, only the names count.
type Table struct {
	*catalog.Table
	Size program.Size
	// View marks a relation whose rows come from others.
	View bool
	// UserTypes has the type, as SQL, of each column whose type may be one of the catalog's Types.
	UserTypes     map[string]string
	NotNullChecks []NotNullCheck
	UsedBy        []ViewUse
}

// NotNullCheck is a constraint that says nothing but that a column is not NULL.
type NotNullCheck struct {
	Name, Column string
	Valid        bool
}

// ViewUse is a view that reads a table. Column is empty if it reads none in particular.
type ViewUse struct {
	View   *Table
	Column string
}

// UserType is a type that can be dropped. Base is a domain's underlying type, as SQL.
type UserType struct {
	Namespace, Name string
	Enum            bool
	Base, Extension string
}

// Rows are those of one table that meet a condition.
type Rows struct {
	Table *Table
	// Name is the table's at the time of the count, and From is the same as SQL, with any ONLY or PARTITION.
	Name        catalog.Name
	From, Where string
	// otherwise is counted in place of Where, if the server cannot evaluate that.
	otherwise string
}

// SQL is the part of a count that follows its select list.
func (r Rows) SQL() string { return " FROM " + r.From + sqltext.If(r.Where != "", " WHERE "+r.Where) }

// Outcome is a number of rows, program.Some or program.Uncounted. A table or column that does not exist has none.
// Err is the server's rejection, if the number is Uncounted or there is no number.
type Outcome struct {
	Count int64
	Err   error
}

// Hold has the statements that keep writers out of some tables, from a count until the statement after it has run.
type Hold struct {
	Lock []string
	// Unlock is empty if the locks end with their transaction.
	Unlock string
	// Missing is the number of the error with which Lock fails if a table does not exist.
	Missing int
	// Conflicts are those with which the server turns away a statement that cannot run under Lock.
	Conflicts []int
}
