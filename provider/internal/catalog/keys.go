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

	// Expressions is the SQL of a live index's keys that have no column, where a dialect needs it.
	Expressions string
	// Included are the columns of a live index's INCLUDE clause.
	Included []string
	// Exclusion marks the index of an exclusion constraint, or of a key that is WITHOUT OVERLAPS.
	Exclusion bool
	// Constraint marks a live index that belongs to a constraint, and goes with it.
	Constraint bool
	// HandMade marks a live index with something that the schema language cannot say.
	HandMade bool
	// ForeignMethod marks an access method that the schema language has no word for.
	ForeignMethod bool
	// Invalid marks what an interrupted concurrent build left behind.
	Invalid bool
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
	// The rest is set by hand, and kept when the key is made again.
	MatchFull bool
	// Period marks a key whose last column is a range that its parents must cover.
	Period    bool
	Deferral  string
	Unchecked bool
	Comment   string
	// Cleared are the places in Columns to which OnDelete is limited, counted from 1.
	Cleared []int
}
