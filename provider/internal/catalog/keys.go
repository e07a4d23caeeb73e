package catalog

// Index is an index, a unique or a primary key.
type Index struct {
	Name            string
	Primary, Unique bool
	// Method is the access method, and empty for the dialect's default.
	Method string
	Keys   []Key
	// Where is a partial index's predicate.
	Where string
	// Expression is the list of keys as SQL, where Keys cannot say it. Keys then has one key, with no column.
	Expression string
	// Options are the storage parameters, as in a WITH clause and sorted by name.
	Options string
	// Constraint marks a unique constraint, where the schema tells those from unique indexes.
	Constraint bool
	Naming

	// Included are the columns of a live index's INCLUDE clause.
	Included []string
	// Exclusion marks the index of an exclusion constraint, or of a key that is declared WITHOUT OVERLAPS.
	Exclusion bool
	// HandMade marks a live index with a feature that the schema language cannot express, such as an expression.
	HandMade bool
	// UnknownMethod marks an access method that the schema language has no word for.
	UnknownMethod bool
	// Invalid marks an index that an interrupted CREATE INDEX CONCURRENTLY left behind.
	Invalid bool
	// Details belongs to the dialect.
	Details any
}

// Key is one part of an index. Column is empty for an expression.
type Key struct {
	Column     string
	Descending bool
	// Length is how much of the value is indexed, or 0 for all of it.
	Length int
	// Class is the operator class. DefaultClass says that a live key has the default class for its type.
	Class        string
	DefaultClass bool
}

// Columns returns the names of the index's columns, in order.
func (i *Index) Columns() []string {
	names := make([]string, len(i.Keys))
	for n, key := range i.Keys {
		names[n] = key.Column
	}
	return names
}

// ForeignKey is a foreign key constraint. Its actions are spelled as in SQL.
type ForeignKey struct {
	Name               string
	Columns            []string
	Target             Name
	References         []string
	OnDelete, OnUpdate string

	// Index is the unique index of the target table that a live key depends on.
	Index string
	// ValidationPending marks a live key that a push added as NOT VALID, and was stopped before it could validate.
	ValidationPending bool
	// NotValid marks a key that is enforced for new rows, while the older ones have not been checked.
	NotValid bool
	// Details belongs to the dialect. A key that is dropped and added again keeps it.
	Details any
}
