package postgres

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// family groups the types that convert alike.
type family int

const (
	otherFamily family = iota
	textFamily
	integerFamily
	decimalFamily
	floatFamily
	moneyFamily
	booleanFamily
	dateFamily
	timeFamily
	jsonFamily
	bytesFamily
	uuidFamily
	xmlFamily
	bitFamily
	enumFamily
)

// builtin is a type that the schema language can name.
type builtin struct {
	// sql is how DDL spells it, native how @db does, and internal how pg_type does.
	sql, native, internal string
	family                family
	// impliedSize is the size that the type has when none is given.
	impliedSize string
}

var builtins = []builtin{
	{"TEXT", "Text", "text", textFamily, ""},
	{"VARCHAR", "VarChar", "varchar", textFamily, ""},
	{"CHAR", "Char", "bpchar", textFamily, "1"},
	{"CITEXT", "Citext", "citext", textFamily, ""},
	{"SMALLINT", "SmallInt", "int2", integerFamily, ""},
	{"INTEGER", "Integer", "int4", integerFamily, ""},
	{"BIGINT", "BigInt", "int8", integerFamily, ""},
	{"OID", "Oid", "oid", integerFamily, ""},
	{"DECIMAL", "Decimal", "numeric", decimalFamily, ""},
	{"REAL", "Real", "float4", floatFamily, ""},
	{"DOUBLE PRECISION", "DoublePrecision", "float8", floatFamily, ""},
	{"MONEY", "Money", "money", moneyFamily, ""},
	{"BOOLEAN", "Boolean", "bool", booleanFamily, ""},
	{"TIMESTAMP", "Timestamp", "timestamp", dateFamily, "6"},
	{"TIMESTAMPTZ", "Timestamptz", "timestamptz", dateFamily, "6"},
	{"DATE", "Date", "date", dateFamily, ""},
	{"TIME", "Time", "time", timeFamily, "6"},
	{"TIMETZ", "Timetz", "timetz", timeFamily, "6"},
	{"JSON", "Json", "json", jsonFamily, ""},
	{"JSONB", "JsonB", "jsonb", jsonFamily, ""},
	{"BYTEA", "ByteA", "bytea", bytesFamily, ""},
	{"UUID", "Uuid", "uuid", uuidFamily, ""},
	{"XML", "Xml", "xml", xmlFamily, ""},
	{"BIT", "Bit", "bit", bitFamily, "1"},
	{"VARBIT", "VarBit", "varbit", bitFamily, ""},
	{"INET", "Inet", "inet", otherFamily, ""},
}

var (
	bySQL      = indexBuiltins(func(b builtin) string { return b.sql })
	byNative   = indexBuiltins(func(b builtin) string { return b.native })
	byInternal = indexBuiltins(func(b builtin) string { return b.internal })
)

func indexBuiltins(key func(builtin) string) map[string]builtin {
	index := make(map[string]builtin, len(builtins))
	for _, b := range builtins {
		index[key(b)] = b
	}
	return index
}

var scalarTypes = map[psl.Scalar]catalog.Type{
	psl.String:   {Name: "TEXT"},
	psl.Boolean:  {Name: "BOOLEAN"},
	psl.Int:      {Name: "INTEGER"},
	psl.BigInt:   {Name: "BIGINT"},
	psl.Float:    {Name: "DOUBLE PRECISION"},
	psl.Decimal:  {Name: "DECIMAL", Size: "65,30"},
	psl.DateTime: {Name: "TIMESTAMP", Size: "3"},
	psl.JSON:     {Name: "JSONB"},
	psl.Bytes:    {Name: "BYTEA"},
}

var serials = map[string]string{"SMALLINT": "SMALLSERIAL", "INTEGER": "SERIAL", "BIGINT": "BIGSERIAL"}

func familyOf(t catalog.Type) family {
	switch {
	case t.IsEnum():
		return enumFamily
	case t.Raw:
		return otherFamily
	default:
		return bySQL[t.Name].family
	}
}

// toastable reports whether a type is known to have values of varying length. Only such a type takes SET STORAGE and SET COMPRESSION.
func toastable(t catalog.Type) bool {
	return t.List || slices.Contains([]family{textFamily, decimalFamily, jsonFamily, bytesFamily, xmlFamily, bitFamily}, familyOf(t))
}

// sizes returns a type's size as numbers, and nothing for a type without a bound.
func sizes(t catalog.Type) []int {
	size := t.Size
	if size == "" && !t.Raw {
		size = bySQL[t.Name].impliedSize
	}
	var numbers []int
	for part := range strings.SplitSeq(size, ",") {
		if n, err := strconv.Atoi(part); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func element(t catalog.Type) catalog.Type {
	t.List = false
	return t
}

// Spell writes a type as DDL has it.
func (d Dialect) Spell(t catalog.Type) string {
	text := t.Name
	if t.IsEnum() {
		text = d.typeName(t.Enum)
	}
	if t.Size != "" {
		text += "(" + t.Size + ")"
	}
	if t.List {
		text += "[]"
	}
	return text
}
