package sqlite

// Each struct here is a row of the query of the same name in inspect_queries.go, with its fields in the order of the columns.

type columnRow struct {
	Name, Type string
	NotNull    bool
	Default    string
	// Hidden is not 0 for a generated column.
	Hidden int
}

type indexKeyRow struct {
	Index  string
	Unique bool
	// Origin is "c" for CREATE INDEX, "u" for a UNIQUE clause and "pk" for a PRIMARY KEY clause.
	Origin, Column string
	Descending     bool
	Collation      string
}

type foreignKeyColumnRow struct {
	// Place counts the key's columns from 0.
	Place                                         int
	Target, Column, Reference, OnDelete, OnUpdate string
}

type objectRow struct {
	Kind, Name, Table, SQL string
	Shadow                 bool
}
