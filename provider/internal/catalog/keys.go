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

	// Included are the columns of a live index's INCLUDE clause.
	Included []string
	// Exclusion marks the index of an exclusion constraint, or of a key that is WITHOUT OVERLAPS.
	Exclusion bool
	// HandMade marks a live index with something that the schema language cannot say.
	HandMade bool
	// ForeignMethod marks an access method that the schema language has no word for.
	ForeignMethod bool
	// Invalid marks what an interrupted concurrent build left behind.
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
	// Class is the operator class. DefaultClass says that a live key's would be chosen unasked.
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

	// Index is the target's index on which a live key rests.
	Index string
	// Unfinished marks a live key that a push added, and was stopped before it had checked the rows.
	Unfinished bool
	// Unchecked marks a key that is NOT VALID: it holds for new rows, and older ones were never checked.
	Unchecked bool
	// Details belongs to the dialect. A key that is dropped and added again keeps it.
	Details any
}
