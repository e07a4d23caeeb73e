package sqlite

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// cast has SQL templates over a stored value, which is written @. value converts it to a type, in a form that the column's
// affinity leaves as it is. SQLite would store any value in any column, so fits tests whether Prisma's client could read it.
type cast struct{ value, fits string }

const (
	// The comparison turns text into a number only if all of it is one.
	numeric    = "(CAST(@ AS NUMERIC) = @)"
	number     = "CAST(@ AS NUMERIC)"
	ifNumeric  = "CASE WHEN " + numeric + " THEN " + number + " ELSE @ END"
	wholeValue = "CASE WHEN typeof(" + number + ") = 'real' THEN CAST(round(@) AS INTEGER) ELSE " + number + " END"
	always     = "1"
)

var casts = map[string]cast{
	typeText:    {"CAST(@ AS TEXT)", always},
	typeBytes:   {"CAST(@ AS BLOB)", always},
	typeInt:     {wholeValue, numeric + " AND round(@) BETWEEN -2147483648 AND 2147483647"},
	typeBigInt:  {wholeValue, numeric + " AND " + number + " BETWEEN -9223372036854775808 AND 9223372036854775807"},
	typeFloat:   {"CAST(@ AS REAL)", numeric},
	typeDecimal: {number, numeric},
	typeBoolean: {
		"CASE lower(@) WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE " + number + " <> 0 END", numeric + " OR lower(@) IN ('true', 'false')",
	},
	// Prisma stores milliseconds or ISO 8601 text, depending on its driver, and reads both.
	typeDateTime: {ifNumeric, numeric + " OR @ GLOB '[0-9][0-9][0-9][0-9]-*' AND julianday(@) IS NOT NULL"},
	typeJSON:     {ifNumeric, "json_valid(CAST(@ AS TEXT))"},
}

// unsupported has the casts to the types that the schema language lacks, by their affinity.
var unsupported = map[string]cast{
	typeText:    {"CASE typeof(@) WHEN 'blob' THEN @ ELSE CAST(@ AS TEXT) END", always},
	typeBytes:   {"@", always},
	typeFloat:   {"CASE WHEN " + numeric + " THEN CAST(@ AS REAL) ELSE @ END", always},
	typeDecimal: {ifNumeric, always},
}

// roundTrips tests whether casting the new value, written #, back gives the stored one.
const roundTrips = `CASE typeof(@)
  WHEN 'text' THEN CAST(# AS TEXT) = @ COLLATE BINARY OR typeof(#) = 'real' AND # = CAST(# AS INTEGER)
    AND CAST(CAST(# AS INTEGER) AS TEXT) = @ COLLATE BINARY
  WHEN 'blob' THEN CAST(# AS BLOB) = @
  ELSE CAST(# AS NUMERIC) = @ END`

func castTo(t catalog.Type) cast {
	if t.Raw {
		return unsupported[affinity(t.Name)]
	}
	return casts[t.Name]
}

func forColumn(template, column string) string { return strings.ReplaceAll(template, "@", column) }

// alters is the condition under which a cast does not keep the column's value.
func alters(to catalog.Type, column string) string {
	condition := "NOT (" + strings.ReplaceAll(roundTrips, "#", "("+castTo(to).value+")") + ")"
	if to.Name == typeBoolean {
		condition += " AND @ COLLATE BINARY NOT IN ('true', 'false')"
	}
	return forColumn(condition, column)
}

// Convert calls nearly every change a cast, since any column can hold any value, and only the rows can tell what would change.
func (Dialect) Convert(from, to catalog.Type) plan.Conversion {
	switch {
	case from == to:
		return plan.Unchanged
	case from.Name == typeInt && to.Name == typeBigInt, from.IsEnum() && to == catalog.Type{Name: typeText}:
		return plan.Widening
	}
	return plan.Cast
}
