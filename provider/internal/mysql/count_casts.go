package mysql

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// cast describes what ALTER TABLE will do to a column's values, as SQL over the old ones. Texts are compared as bytes and
// numbers as decimals, since collations and implicit conversions treat many different values as equal.
type cast struct {
	// value is the new value.
	value string
	// rejected is true of a value that the new type cannot take, and changed of one that it alters.
	rejected, changed string
	// needsTruncation is true of a string that an UPDATE must shorten first, because in strict mode ALTER TABLE rejects it.
	needsTruncation string
}

const (
	never = "FALSE"
	// The patterns end with a look-ahead, as $ would allow a newline.
	wholeText    = `'^ *[-+]?[0-9]{1,65} *(?![[:space:]]|.)'`
	fractionText = `'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})? *(?![[:space:]]|.)'`
	dateText     = `'^[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([ T][0-9]{1,2}:[0-9]{2}(:[0-9]{2}([.][0-9]{1,9})?)?)?(?![[:space:]]|.)'`
	timeText     = `'^-?([0-7]?[0-9])?[0-9]:[0-9]{2}(:[0-9]{2}([.][0-9]{1,9})?)?(?![[:space:]]|.)'`
)

func asText(value string) string { return "CONVERT(" + value + " USING utf8mb4)" }

func asBytes(value string) string { return "CAST(" + value + " AS BINARY)" }

func textsDiffer(a, b string) string {
	return "NOT (" + asBytes(asText(a)) + " <=> " + asBytes(asText(b)) + ")"
}

func charsetOf(collation string) string {
	charset, _, _ := strings.Cut(collation, "_")
	return charset
}

// castOf describes a conversion for which Convert says Cast. collation is the column's afterwards.
func castOf(old string, from, to catalog.Type, collation, variant string) cast {
	switch target := familyOf(to); {
	case from.Raw || to.Raw:
		// Nothing is known about an unsupported type, so every value counts as changed.
		return cast{value: old, rejected: never, changed: "TRUE"}
	case collated(to) || target == bytesFamily:
		return stringCast(old, from, to, collation)
	case target == jsonFamily && variant == mariaDB:
		return cast{value: old, rejected: "NOT JSON_VALID(" + old + ")", changed: never}
	case target == jsonFamily:
		return cast{value: old, rejected: "NOT JSON_VALID(" + old + ")", changed: textsDiffer("CAST("+old+" AS JSON)", old)}
	case isNumber(to):
		return numberCast(old, from, to)
	default:
		return timeCast(old, from, to)
	}
}

func stringCast(old string, from, to catalog.Type, collation string) cast {
	source, size := familyOf(from), cmp.Or(to.Size, strconv.Itoa(builtinOf(to).capacity))
	c := cast{value: asBytes(old), rejected: never, changed: never}
	if collated(to) {
		c.value = "CONVERT(" + old + " USING " + charsetOf(collation) + ")"
	}
	switch {
	case familyOf(to) == enumFamily:
		return c
	case source == bytesFamily && collated(to):
		c.rejected = "NOT (" + asBytes("CONVERT("+asText(c.value)+" USING "+charsetOf(collation)+")") + " <=> " + old + ")"
	case source == jsonFamily:
		c.rejected = textsDiffer(c.value, old)
	case source == floatFamily:
		// The text is cast to bytes first. MariaDB would otherwise skip the conversion to text, and miss the digits that it loses.
		c.changed = "CAST(" + asBytes(asText(old)) + " AS " + from.Name + ") <> " + old
	}
	tooLong := cmp.Or(sqltext.If(isLargeObject(to), "LENGTH("), "CHAR_LENGTH(") + c.value + ") > " + size
	if source != familyOf(to) || isLargeObject(to) && collated(to) {
		c.rejected += " OR " + tooLong
	} else {
		c.needsTruncation, c.changed, c.value = tooLong, tooLong, "LEFT("+c.value+", "+size+")"
	}
	switch to.Name {
	case "CHAR":
		c.changed += " OR LENGTH(RTRIM(" + c.value + ")) <> LENGTH(" + c.value + ")"
		c.value = "RTRIM(" + c.value + ")"
	case "BINARY":
		c.changed += " OR LENGTH(" + c.value + ") <> " + size
		c.value = "CAST(" + c.value + " AS BINARY(" + size + "))"
	}
	return c
}

func numberCast(old string, from, to catalog.Type) cast {
	source, target := familyOf(from), familyOf(to)
	precision, scale := sizes(to)
	var c cast
	switch target {
	case integerFamily:
		c.value = "CAST(" + old + " AS DECIMAL(65, 0))"
		if source == floatFamily {
			c.value = "CAST(ROUND(" + old + ") AS DECIMAL(65, 0))"
		}
		least, most := bounds(to)
		c.rejected = fmt.Sprintf("%s NOT BETWEEN %s AND %s", c.value, least, most)
		if to.Name == "YEAR" {
			c.rejected = c.value + " NOT BETWEEN 1901 AND 2155" + sqltext.If(source != textFamily, " AND "+old+" <> 0")
		}
	case decimalFamily:
		// CAST turns a value that is too large into the type's greatest, so the test casts to a type with one more digit.
		c.value = fmt.Sprintf("CAST(%s AS DECIMAL(%d, %d))", old, precision, scale)
		c.rejected = fmt.Sprintf("ABS(CAST(%s AS DECIMAL(65, %d))) >= 1%s",
			old, max(min(scale, 64-precision+scale), 0), strings.Repeat("0", precision-scale))
	default:
		c.value = "CAST(" + old + " AS " + to.Name + ")"
		c.rejected = "ABS(CAST(" +
			old + " AS DOUBLE)) " + cmp.Or(sqltext.If(to.Name == "FLOAT", "> 3.402823466e38"), ">= 1.7976931348623157e308")
	}
	switch _, fromScale := sizes(from); source {
	case textFamily:
		c.rejected = asText(old) + " NOT REGEXP " + cmp.Or(sqltext.If(target == integerFamily, wholeText), fractionText) +
			" OR " + c.rejected
		c.changed = textsDiffer(c.value, old)
	case floatFamily:
		c.changed = "CAST(" + c.value + " AS " + from.Name + ") <> " + old
	default:
		c.changed = fmt.Sprintf("CAST(%s AS DECIMAL(65, %d)) <> CAST(%s AS DECIMAL(65, %[2]d))", c.value, fromScale, old)
	}
	return c
}

func timeCast(old string, from, to catalog.Type) cast {
	name := strings.Replace(to.Name, "TIMESTAMP", "DATETIME", 1) + sqltext.If(to.Size != "", "("+to.Size+")")
	c := cast{value: "CAST(" + old + " AS " + name + ")"}
	c.rejected, c.changed = c.value+" IS NULL", c.value+" <> "+old
	if to.Name == "TIMESTAMP" {
		c.rejected += " OR " + c.value + " NOT BETWEEN '1970-01-01 00:00:01' AND '2038-01-19 03:14:07.999999'"
	}
	switch {
	case familyOf(from) == textFamily:
		c.rejected = asText(old) + " NOT REGEXP " + cmp.Or(sqltext.If(to.Name == "TIME", timeText), dateText) + " OR " + c.rejected
		c.changed = textsDiffer(c.value, old)
	case familyOf(from) != familyOf(to):
		c.changed = "TRUE"
	}
	return c
}
