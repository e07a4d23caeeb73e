package psl

// Provider is the datasource's database, in its canonical spelling.
type Provider string

// The providers that Prisma knows. "postgres" is read as PostgreSQL.
const (
	PostgreSQL  Provider = "postgresql"
	MySQL       Provider = "mysql"
	SQLite      Provider = "sqlite"
	SQLServer   Provider = "sqlserver"
	CockroachDB Provider = "cockroachdb"
	MongoDB     Provider = "mongodb"
)

// File is one source file. Name is only for messages.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Position is a place in a file. Line and Column count from 1, and Column counts characters.
type Position struct {
	File         string
	Line, Column int
}

// Schema is what a valid schema says about the database. Every name in it is the database's:
// @map, map: and Prisma's default names are already applied. Views are validated and left out.
type Schema struct {
	Provider Provider
	// Namespaces is the datasource's `schemas`, and empty without it.
	Namespaces []string
	Extensions []Extension
	// PartialIndexes is true when the preview feature of that name is on.
	PartialIndexes bool
	// Models and Enums are in source order, and include those marked @@ignore.
	Models     []*Model
	Enums      []*Enum
	JoinTables []*JoinTable
	// CommentedOut has the names of the tables, columns and enum values that `prisma db pull` could write only as comments.
	CommentedOut map[string]bool
}

// Extension is an entry of the datasource's `extensions`. Namespace and Version may be empty.
type Extension struct {
	Name, Namespace, Version string
}

// Enum is an enum block. Namespace is empty without @@schema.
type Enum struct {
	Pos             Position
	Namespace, Name string
	Values          []string
}

// Model is a table. Namespace is empty without @@schema.
type Model struct {
	Pos             Position
	Namespace, Name string
	// Fields are the columns, in source order: no relation fields, but those marked @ignore.
	Fields     []*Field
	PrimaryKey *Index
	Indexes    []*Index
	// ForeignKeys is empty under relationMode = "prisma".
	ForeignKeys []*ForeignKey
}

// Scalar is a field's type in the schema language.
type Scalar string

// The built-in scalars, and the two kinds of type that carry more in their Field.
const (
	String      Scalar = "String"
	Boolean     Scalar = "Boolean"
	Int         Scalar = "Int"
	BigInt      Scalar = "BigInt"
	Float       Scalar = "Float"
	Decimal     Scalar = "Decimal"
	DateTime    Scalar = "DateTime"
	JSON        Scalar = "Json"
	Bytes       Scalar = "Bytes"
	Enumerated  Scalar = "enum"
	Unsupported Scalar = "Unsupported"
)

// Field is a column.
type Field struct {
	Pos  Position
	Name string
	Type Scalar
	// Enum is set when Type is Enumerated, and RawType when it is Unsupported.
	Enum    *Enum
	RawType string
	// Native is the @db attribute, if any.
	Native         *NativeType
	Optional, List bool
	// Default is nil when the database has none, as for uuid(), cuid(), ulid() and nanoid().
	Default *Default
}

// NativeType is an attribute such as @db.VarChar(191), with Name "VarChar".
type NativeType struct {
	Name string
	Args []int
}

// DefaultKind tells the forms of @default apart.
type DefaultKind int

// The defaults that reach the database.
const (
	// Literal has one entry in Values, or one for each element on a list field.
	Literal DefaultKind = iota
	Now
	Autoincrement
	// Generated is dbgenerated(), with its SQL, which may be empty, in Expression.
	Generated
)

// Default is a column's default.
type Default struct {
	Kind DefaultKind
	// Values hold strings unescaped, numbers with every digit as written, "true" or "false",
	// an enum value's database name, RFC 3339 for DateTime and base64 for Bytes.
	Values     []string
	Expression string
}

// Index is a primary key, a unique or an index.
type Index struct {
	Pos              Position
	Name             string
	Unique, Fulltext bool
	// Method is the `type:` argument as written, such as "Gin", and empty without it.
	Method string
	Keys   []Key
	// Where is a partial index's raw("...") predicate, and Conditions its object form.
	Where      string
	Conditions []Condition
}

// Key is one column of an index.
type Key struct {
	Field      *Field
	Descending bool
	// Length is MySQL's prefix length, or 0.
	Length int
	// OperatorClass is in the database's spelling, such as "jsonb_path_ops", or the text of raw("...").
	OperatorClass string
}

// Condition is one entry of `where: {...}`: Field equals Value, or differs from it when Not is set.
type Condition struct {
	Field *Field
	Not   bool
	// Value is spelled like a literal default's, and nil for null.
	Value *string
}

// Action is a referential action, spelled as in SQL.
type Action string

// The referential actions.
const (
	Cascade    Action = "CASCADE"
	Restrict   Action = "RESTRICT"
	NoAction   Action = "NO ACTION"
	SetNull    Action = "SET NULL"
	SetDefault Action = "SET DEFAULT"
)

// ForeignKey is the owning side of a relation between two models, with default actions filled in.
type ForeignKey struct {
	Pos                Position
	Name               string
	Fields             []*Field
	Target             *Model
	References         []*Field
	OnDelete, OnUpdate Action
}

// JoinTable is an implicit many-to-many relation. Name has its leading underscore and is not cut
// to length, since each dialect derives the names of the table's keys from the whole of it.
type JoinTable struct {
	Pos             Position
	Namespace, Name string
	// A and B are the models behind the columns of those names. Each has a one-column primary key.
	A, B *Model
	// Declared are their names in the schema, which decide that order.
	Declared [2]string
	// ForeignKeys is false under relationMode = "prisma".
	ForeignKeys bool
}
