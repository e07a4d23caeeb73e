// Package catalog holds a database's structure as plain values. The same types describe what a
// schema wants and what a live database has, so that the two can be compared field by field.
package catalog

import "slices"

// Name identifies a table, an enum or a sequence.
type Name struct {
	Namespace, Name string
}

// Database is the part of a database that a push manages.
type Database struct {
	// Home is the namespace whose objects users name without a prefix.
	Home string
	// Namespaces are those that the schema manages, or those of them that exist.
	Namespaces []string
	Extensions []*Extension
	Enums      []*Enum
	Tables     []*Table
	// PartialIndexes is true when the schema speaks for partial indexes, so that undeclared ones go.
	PartialIndexes bool
	// Others are a live database's views, sequences and the like, by what each is.
	Others map[Name]string
}

// Label is the shortest name by which a user can refer to the object.
func (d *Database) Label(name Name) string {
	if name.Namespace == d.Home || name.Namespace == "" {
		return name.Name
	}
	return name.Namespace + "." + name.Name
}

// Extension is a server extension. An empty Namespace or Version means any.
type Extension struct {
	Name, Namespace, Version string
}

// Enum is a named enumerated type.
type Enum struct {
	Name   Name
	Values []string
	// Stored and StoredValues are a live enum's names before this push's renames.
	Stored       Name
	StoredValues []string
	// Pinned marks a live enum that something outside the managed tables needs.
	Pinned bool
}

// Table is a table with its keys. The primary key is one of its Indexes.
type Table struct {
	Name        Name
	Columns     []*Column
	Indexes     []*Index
	ForeignKeys []*ForeignKey
	// Join marks the wanted table of an implicit many-to-many relation.
	Join bool

	// Stored is a live table's name before this push's renames.
	Stored Name
	// Foreign marks a live table that something else owns, such as an extension or a parent table.
	Foreign bool
	// Owner is set when a live table is not the session's own.
	Owner string
	// Veiled marks a live table whose policies hide rows even from its owner.
	Veiled bool
	// Parents and Children link live tables by inheritance, not counting partitions.
	Parents, Children []*Table
	// Partitioned marks a live table whose rows are all in its partitions.
	Partitioned bool
}

// Column returns the column of that name, or nil.
func (t *Table) Column(name string) *Column {
	if i := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Name == name }); i >= 0 {
		return t.Columns[i]
	}
	return nil
}

// Type is a column's type, in its dialect's spelling.
type Type struct {
	// Name is the type without its Size, which is the text between the parentheses.
	Name, Size string
	// Raw marks a type that the schema language has no word for. Name then spells all of it.
	Raw bool
	// Enum is set in place of Name for a named enum.
	Enum Name
	List bool
}

// IsEnum reports whether the type is a named enum, or a list of one.
func (t Type) IsEnum() bool { return t.Enum.Name != "" }

// Column is a table's column.
type Column struct {
	Name     string
	Type     Type
	Required bool
	// Default is an SQL expression, and Constant says that it is a literal.
	Default       string
	Constant      bool
	Autoincrement bool
	// AnyDefault marks a wanted column that accepts whatever default the database has.
	AnyDefault bool

	// Stored is a live column's name before this push's renames.
	Stored string
	// Sequence is the one that a live column owns. SequenceShared says that something else uses it too.
	Sequence       Name
	SequenceShared bool
	// NarrowSequence is one of less than 64 bits that a live column's default uses, and no column owns.
	NarrowSequence Name
	// Identity, Generated, Domain and Collation are set by hand, and a push preserves them.
	Identity, Generated bool
	Domain, Collation   string
}

// Filled reports whether the database supplies a value when an insert has none.
func (c *Column) Filled() bool { return c.Default != "" || c.Autoincrement || c.Generated }
