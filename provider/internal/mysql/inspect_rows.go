package mysql

// Each struct here is a row of the query of the same name in inspect_queries.go, with its fields in the order of the columns.

type serverRow struct {
	Version             string
	LowerCaseTableNames int
	Database            string
}

type tableRow struct{ Name, Type, Engine, Collation, Options string }

type columnRow struct {
	Table, Name, Type, Nullable string
	// HasDefault tells a default that is the empty string from none.
	HasDefault                                           bool
	Default, Extra, Collation, Comment, Expression, SRID string
}

type columnCheckRow struct{ Table, Column, Clause string }

type indexKeyRow struct {
	Table, Index string
	NonUnique    bool
	// Column is empty for an expression, and Order is "D" for a descending key.
	Method, Column, Order string
	PrefixLength          int
	Expression            string
}

type keyColumnRow struct {
	Table, Key, Column string
	// OtherDatabase is empty if the target is in the current database.
	OtherDatabase, Target, Reference string
}

type keyRulesRow struct{ Table, Key, OnDelete, OnUpdate, TargetIndex string }

type checkRow struct{ Table, Name, Clause, Enforced string }

type partitionRow struct{ Table, Expressions string }

// createTableRow is the row of SHOW CREATE TABLE.
type createTableRow struct{ Table, SQL string }
