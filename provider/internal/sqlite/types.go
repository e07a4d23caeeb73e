package sqlite

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

const (
	typeText     = "TEXT"
	typeBoolean  = "BOOLEAN"
	typeInt      = "INTEGER"
	typeBigInt   = "BIGINT"
	typeFloat    = "REAL"
	typeDecimal  = "DECIMAL"
	typeDateTime = "DATETIME"
	typeJSON     = "JSONB"
	typeBytes    = "BLOB"
)

var scalarTypes = map[psl.Scalar]string{
	psl.String: typeText, psl.Enumerated: typeText, psl.Boolean: typeBoolean, psl.Int: typeInt, psl.BigInt: typeBigInt,
	psl.Float: typeFloat, psl.Decimal: typeDecimal, psl.DateTime: typeDateTime, psl.JSON: typeJSON, psl.Bytes: typeBytes,
}

// spellings are the declared types that mean each of Prisma's, in its older versions or by hand.
var spellings = map[string][]string{
	typeText:     {typeText, "CLOB"},
	typeBoolean:  {typeBoolean, "BOOL"},
	typeInt:      {typeInt, "INT", "SERIAL", "TINYINT", "SMALLINT", "MEDIUMINT", "INT2", "INT4", "INTEGER UNSIGNED", "INT UNSIGNED"},
	typeBigInt:   {typeBigInt, "INT8", "UNSIGNED BIG INT"},
	typeFloat:    {typeFloat, "FLOAT", "DOUBLE", "DOUBLE PRECISION"},
	typeDecimal:  {typeDecimal, "NUMERIC"},
	typeDateTime: {typeDateTime, "DATE", "TIMESTAMP"},
	typeJSON:     {typeJSON, "JSON"},
	typeBytes:    {typeBytes, "BINARY", ""},
}

// readType gives a declared type Prisma's spelling, if it has one.
func readType(declared string) catalog.Type {
	if pulled := pulledType(declared); !pulled.Raw {
		return pulled
	}
	base, _, _ := strings.Cut(fold(declared), "(")
	base = strings.Join(strings.Fields(base), " ")
	for name, others := range spellings {
		if slices.Contains(others, base) {
			return catalog.Type{Name: name}
		}
	}
	return catalog.Type{Name: declared, Raw: true}
}

// affinity is the one of Prisma's types that stores values as a column of the declared type does.
func affinity(declared string) string {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(fold(declared), part) })
	}
	switch {
	case has("INT"):
		return typeDecimal
	case has("CHAR", "CLOB", "TEXT"):
		return typeText
	case has("BLOB"), declared == "":
		return typeBytes
	case has("REAL", "FLOA", "DOUB"): //nolint:misspell // SQLite looks for these four letters.
		return typeFloat
	}
	return typeDecimal
}

// Spell writes a type for a message.
func (Dialect) Spell(t catalog.Type) string {
	if t.IsEnum() {
		return t.Enum.Name
	}
	return t.Name
}
