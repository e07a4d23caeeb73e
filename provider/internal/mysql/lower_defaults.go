package mysql

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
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
		if isLargeObject(column.Type) {
			column.Default = "(" + column.Default + ")"
		}
	}
}

// setGeneratedDefault reads the argument of dbgenerated. That is SQL, except for two forms that `prisma db pull` writes.
func (l *lowering) setGeneratedDefault(column *catalog.Column, at psl.Position, text string) {
	// A pull writes an enum value that has no letter without quotes. As SQL, 1 would be the enum's first value, and not '1'.
	if column.Type.Inline != "" && slices.Contains(column.Type.Values(), text) && !strings.ContainsFunc(text, isASCIILetter) && text != "" {
		column.Default, column.Constant = quoted(text), true
		return
	}
	// A pull copies an expression from MySQL's catalog, which has a backslash before each quote.
	if first := strings.IndexByte(text, '\''); first > 0 && text[first-1] == '\\' {
		text = storedExpression(text, "")
	}
	column.Default = l.CheckExpression(at, sqlscan.MySQL, text)
	if before, found := cutOnUpdate(column.Default); found && updatable(column.Type) {
		column.Default, column.OnUpdate = before, currentTimestamp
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
		// MySQL rounds extra digits of a second and MariaDB truncates them, so they are truncated here for both.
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
