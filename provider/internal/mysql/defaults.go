package mysql

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const (
	momentLayout     = "2006-01-02 15:04:05.999999"
	currentTimestamp = "CURRENT_TIMESTAMP"
)

func (l *lowering) setDefault(column *catalog.Column, field *psl.Field) {
	switch given := field.Default; given.Kind {
	case psl.Autoincrement:
		column.Autoincrement = true
	case psl.Now:
		column.Default = currentTime(column.Type)
	case psl.Generated:
		column.Details, column.AnyDefault = mysqlColumn{declaredDefault: given.Expression}, column.AnyDefault || given.Expression == ""
		l.setGeneratedDefault(column, field.Pos, given.Expression)
	case psl.Literal:
		column.Default, column.Constant = constant(column.Type, field.Type, given.Values[0]), true
		column.AnyDefault = column.AnyDefault || field.Type == psl.Bytes
		if large(column.Type) {
			column.Default = "(" + column.Default + ")"
		}
	}
}

// trailingOnUpdate is Prisma's way to declare ON UPDATE: after the default, within dbgenerated.
var trailingOnUpdate = regexp.MustCompile(`(?i)\s+on\s+update\s+(current_timestamp|now|localtime|localtimestamp)\s*(\(\s*\d?\s*\))?$`)

// setGeneratedDefault also reads the two things that a pull puts into dbgenerated and that are not SQL.
func (l *lowering) setGeneratedDefault(column *catalog.Column, at psl.Position, text string) {
	// A pull writes an enum's value so if it has no letter. As SQL, 1 would be the enum's first value, and not '1'.
	if column.Type.Inline != "" && slices.Contains(column.Type.Values(), text) && !strings.ContainsFunc(text, isASCIILetter) && text != "" {
		column.Default, column.Constant = quoted(text), true
		return
	}
	// A pull copies an expression from MySQL's catalog, which has a backslash before each quote.
	if first := strings.IndexByte(text, '\''); first > 0 && text[first-1] == '\\' {
		text = storedExpression(text, "")
	}
	column.Default = l.fragment(at, text)
	if clause := trailingOnUpdate.FindStringIndex(column.Default); clause != nil && updatable(column.Type) {
		column.Default, column.OnUpdate = column.Default[:clause[0]], currentTimestamp
	}
}

// updatable reports whether a column of the type can have ON UPDATE.
func updatable(t catalog.Type) bool { return t.Name == "DATETIME" || t.Name == "TIMESTAMP" }

func currentTime(t catalog.Type) string {
	switch t.Name {
	case "DATE":
		return "(CURRENT_DATE)"
	case "TIME":
		return "(CURRENT_TIME(" + t.Size + "))"
	default:
		return "CURRENT_TIMESTAMP(" + t.Size + ")"
	}
}

// constant writes a literal default. The schema's parser has checked it.
func constant(t catalog.Type, scalar psl.Scalar, value string) string {
	switch scalar {
	case psl.Boolean, psl.Int, psl.BigInt, psl.Float, psl.Decimal:
		return value
	case psl.Bytes:
		raw, _ := base64.StdEncoding.DecodeString(value)
		return fmt.Sprintf("X'%X'", raw)
	case psl.DateTime:
		// MySQL would round what MariaDB cuts off.
		moment, _ := time.Parse(time.RFC3339, value)
		digits, _ := sizes(t)
		unit := time.Second
		for range digits {
			unit /= 10
		}
		layout := cmp.Or(map[string]string{"DATE": time.DateOnly, "TIME": "15:04:05.999999"}[t.Name], momentLayout)
		return quoted(moment.UTC().Truncate(unit).Format(layout))
	default:
		return quoted(value)
	}
}

var (
	plainNumber = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	bitString   = regexp.MustCompile(`^b'([01]+)'$`)
	clockCall   = regexp.MustCompile(`(?i)^current_timestamp(\(\d?\))?$`)
)

// storedDefault turns information_schema's default into SQL. MariaDB has SQL there already, and MySQL the bare value.
func storedDefault(t catalog.Type, text string, computed bool, variant string) (sql string, constant bool) {
	_, isString := unquoted(text)
	numeric := familyOf(t) >= integerFamily && familyOf(t) <= floatFamily
	switch {
	case variant == mariaDB && text == "NULL":
		return "", false
	case variant == mariaDB && isString, numeric && (plainNumber.MatchString(text) || bitString.MatchString(text)):
		return text, true
	case clockCall.MatchString(text) && !collated(t):
		return text, false
	case variant == mariaDB || computed:
		sql = "(" + storedExpression(text, variant) + ")"
		_, constant = unquoted(essence(sql))
		return sql, constant
	case familyOf(t) == bytesFamily && strings.HasPrefix(text, "0x"):
		return "X'" + text[2:] + "'", true
	default:
		return quoted(text), true
	}
}

// meaning is a default in a form that is equal for those that store the same value in the type.
func meaning(t catalog.Type, sql string) string {
	sql = essence(sql)
	text, isString := unquoted(sql)
	if !isString {
		text = strings.ReplaceAll(sql, " ", "")
	}
	if bits := bitString.FindStringSubmatch(text); bits != nil && familyOf(t) == integerFamily {
		number, _ := new(big.Int).SetString(bits[1], 2)
		return number.String()
	}
	switch kind := familyOf(t); {
	case kind == bytesFamily && !large(t):
		return binaryMeaning(t, sql)
	case kind == floatFamily && plainNumber.MatchString(text):
		// The servers print six digits of a FLOAT.
		number, _ := strconv.ParseFloat(text, 64)
		if t.Name == "FLOAT" {
			return strconv.FormatFloat(float64(float32(number)), 'e', 5, 64)
		}
		return strconv.FormatFloat(number, 'e', -1, 64)
	case (kind == integerFamily || kind == decimalFamily) && plainNumber.MatchString(text):
		number, _ := new(big.Rat).SetString(text)
		_, scale := sizes(t)
		return number.FloatString(scale)
	case isString && (kind == dateFamily || kind == timeFamily) && strings.Contains(text, "."):
		return quoted(strings.TrimSuffix(strings.TrimRight(text, "0"), "."))
	case isString && t.Name == "CHAR":
		return quoted(strings.TrimRight(text, " "))
	default:
		return sql
	}
}

var hexLiteral = regexp.MustCompile(`^(?:0x([[:xdigit:]]*)|x '([[:xdigit:]]*)')$`)

// binaryMeaning spells a constant in hexadecimal, without the zeros with which BINARY fills it up.
func binaryMeaning(t catalog.Type, sql string) string {
	value, isConstant := unquoted(sql)
	if digits := hexLiteral.FindStringSubmatch(sql); digits != nil {
		raw, err := hex.DecodeString(digits[1] + digits[2])
		value, isConstant = string(raw), err == nil
	}
	if !isConstant {
		return sql
	}
	return fmt.Sprintf("X'%X'", strings.TrimRight(value, sqltext.If(t.Name == "BINARY", "\x00")))
}

var astral = regexp.MustCompile(`[\x{10000}-\x{10FFFF}]`)

// shownAs lists the ways in which information_schema may show text. It has no characters of four
// bytes, and puts a question mark for each, or for each of their bytes.
func shownAs(text string) []string {
	return []string{text, astral.ReplaceAllString(text, "?"), astral.ReplaceAllString(text, "????")}
}
