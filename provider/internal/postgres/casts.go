package postgres

import (
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// Convert says how a column changes type. A change is a widening only if it keeps every possible value, and foreign keys still match.
func (Dialect) Convert(from, to catalog.Type) plan.Conversion {
	a, b := familyOf(from), familyOf(to)
	switch {
	case from.Name == to.Name && from.Enum == to.Enum && from.List == to.List && slices.Equal(sizes(from), sizes(to)):
		return plan.Unchanged
	case from.List && !to.List:
		if b == textFamily && a != textFamily || b == jsonFamily && a != jsonFamily {
			return plan.Cast
		}
		return plan.Remake
	case from.List == to.List && a == b && widens(from, to):
		return plan.Widening
	case a == jsonFamily && to.List && !from.List && b != jsonFamily:
		return plan.Remake
	case castable(a, b):
		return plan.Cast
	default:
		return plan.Remake
	}
}

func widens(from, to catalog.Type) bool {
	a, b := sizes(from), sizes(to)
	atLeastAsLarge := len(b) == 0 || len(a) > 0 && b[0] >= a[0]
	switch from.Name + " to " + to.Name {
	case "SMALLINT to INTEGER", "SMALLINT to BIGINT", "INTEGER to BIGINT", "REAL to DOUBLE PRECISION":
		return true
	case "TEXT to VARCHAR", "VARCHAR to TEXT", "VARCHAR to VARCHAR", "VARBIT to VARBIT",
		"TIMESTAMP to TIMESTAMP", "TIMESTAMPTZ to TIMESTAMPTZ", "TIME to TIME", "TIMETZ to TIMETZ":
		return atLeastAsLarge
	case "DECIMAL to DECIMAL":
		return len(b) == 0 || len(a) == 2 && len(b) == 2 && b[1] >= a[1] && b[0]-b[1] >= a[0]-a[1]
	}
	return false
}

func numeric(f family) bool { return integerFamily <= f && f <= moneyFamily }

func castable(a, b family) bool {
	switch {
	case a == b, a == textFamily, b == textFamily, a == jsonFamily, b == jsonFamily:
		return true
	case numeric(a):
		return numeric(b) || a == integerFamily && b == booleanFamily
	default:
		return a == booleanFamily && b == integerFamily || a == dateFamily && b == timeFamily
	}
}

// cast converts the SQL value from one type to the other. The casts are explicit, so they round and truncate where an
// assignment would fail. castChanges finds the rows in which they do.
func (d Dialect) cast(value string, from, to catalog.Type) string {
	if to.List && !from.List {
		return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN ARRAY[%s] END", value, d.cast(value, from, element(to)))
	}
	target, text, exact := d.Spell(to), "::text", "::numeric"
	if to.List {
		text, exact = "::text[]", "::numeric[]"
	}
	a, b := familyOf(from), familyOf(to)
	switch {
	case from == to && a != enumFamily:
		return value
	case b == jsonFamily && a != jsonFamily && (a != textFamily || from.List) && !to.List:
		return "to_jsonb(" + value + ")::" + target
	case a == jsonFamily && b != jsonFamily && b != textFamily && !from.List:
		return "(" + value + " #>> '{}')::" + target
	case from.Name == "INET" && b == textFamily && !from.List:
		return asText(value, from) + "::" + target
	case a == textFamily && b == bytesFamily && !from.List:
		// A plain cast would read backslashes as escapes.
		return "convert_to(" + value + "::text, 'UTF8')"
	case to.List && (a == booleanFamily && b == integerFamily || a == integerFamily && b == booleanFamily):
		return value + "::integer[]::" + target
	case a == booleanFamily && b == integerFamily:
		return value + "::integer::" + target
	case a == integerFamily && b == booleanFamily:
		return "(" + value + " <> 0)"
	case a == moneyFamily && numeric(b) && to.Name != "OID", from.Name == "SMALLINT" && b == moneyFamily:
		return value + exact + "::" + target
	case numeric(a) && to.Name == "OID" && a != integerFamily:
		// Only whole numbers have a cast to OID.
		return "(" + d.cast(value, from, catalog.Type{Name: "BIGINT", List: to.List}) + ")::" + target
	case numeric(a) && numeric(b) && (a == floatFamily && b != floatFamily || from.Name == "OID"):
		// A float that is cast straight to numeric keeps only 15 digits, so it goes through text.
		return value + text + exact + "::" + target
	case a == b && a != enumFamily && a != otherFamily, numeric(a) && numeric(b), a == dateFamily && b == timeFamily,
		a == textFamily && b != enumFamily && !from.List:
		return value + "::" + target
	case target == "TEXT" || target == "TEXT[]":
		return value + text
	default:
		return value + text + "::" + target
	}
}

// castChanges is a condition that is true of a value which does not survive the cast and a cast back. It raises an error on a
// value that the new type rejects.
func (d Dialect) castChanges(value string, from, to catalog.Type) string {
	if !from.List {
		to = element(to)
	}
	// CITEXT holds what TEXT holds, and its extension may not be installed yet.
	if to.Name == "CITEXT" {
		to.Name = "TEXT"
	}
	converted := "(" + d.cast(value, from, to) + ")"
	exact := "::text::numeric"
	if from.List {
		exact = "::text[]::numeric[]"
	}
	differ := func(a, b string) string { return a + ` COLLATE "C" IS DISTINCT FROM ` + b + ` COLLATE "C"` }
	a, b := familyOf(from), familyOf(to)
	switch {
	case from.List && !to.List && b == jsonFamily, b == jsonFamily && a != jsonFamily && a != textFamily,
		a == textFamily && b == bytesFamily && !from.List:
		return value + " IS NOT NULL AND " + converted + " IS NULL"
	case from.List && !to.List:
		return differ(converted+"::text", value+"::text")
	case b == textFamily && a != textFamily, a == textFamily && from.Name != "CHAR":
		// Every type reads its own text back, so it is enough that the text is the same.
		return differ(asText(converted, to), asText(value, from))
	case a == dateFamily && b == timeFamily:
		return value + " IS NOT NULL"
	case (a == integerFamily || a == decimalFamily) && numeric(b) && b != moneyFamily:
		// The two are compared as exact numbers, since a rounded value may be too large to cast back.
		return converted + exact + " IS DISTINCT FROM " + value + exact
	case a == decimalFamily && b == moneyFamily:
		return converted + "::" + d.Spell(catalog.Type{Name: "DECIMAL", List: from.List}) + " IS DISTINCT FROM " + value
	default:
		return differ(asText("("+d.cast(converted, to, from)+")", from), asText(value, from))
	}
}

// asText is a value's text as a client reads it.
func asText(value string, t catalog.Type) string {
	switch {
	case t.List:
		return value + "::text[]::text"
	case t.Name == "INET":
		// A cast would add /32 to a host's address.
		return "abbrev(" + value + ")"
	default:
		return value + "::text"
	}
}
