package sqlite

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

const currentTimestamp = "CURRENT_TIMESTAMP"

func (l *lowering) setDefault(column *catalog.Column, field *psl.Field) {
	switch field.Default.Kind {
	case psl.Literal:
		column.Default = l.value(field, field.Default.Values[0])
	case psl.Now:
		column.Default = currentTimestamp
	case psl.Autoincrement:
		// Only an INTEGER key fills itself, so Prisma makes nothing of this on a BigInt.
		column.Autoincrement = field.Type == psl.Int
	case psl.Generated:
		column.Default = asDefault(l.fragment(field.Pos, field.Default.Expression))
		column.AnyDefault = column.Default == ""
	}
	column.Constant = isConstant(column.Default)
}

// asDefault adds the parentheses that an expression needs after DEFAULT, and that a pull leaves out.
func asDefault(sql string) string {
	if list := tokens(sql); len(list) <= 1 || isConstant(sql) || len(sqlscan.Unwrap(list)) < len(list) {
		return sql
	}
	return "(" + sql + ")"
}

// value spells a literal as Prisma does. The exception is Json, which Prisma writes without the quotes that it needs.
func (l *lowering) value(field *psl.Field, text string) string {
	switch field.Type {
	case psl.Boolean, psl.Int, psl.BigInt, psl.Float, psl.Decimal:
		return l.fragment(field.Pos, text)
	case psl.Bytes:
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			text = hex.EncodeToString(data)
		}
	case psl.DateTime:
		if at, err := time.Parse(time.RFC3339Nano, text); err == nil {
			fraction := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(at.Format(".000000000"), "000"), "000"), ".000")
			text = at.Format(time.DateTime) + fraction + at.Format(" -07:00")
		}
	}
	return literal(l.CheckText(field.Pos, text))
}

// comparand spells a value in an index's predicate. There, Prisma leaves a DateTime as the schema has it.
func (l *lowering) comparand(field *psl.Field, text string) string {
	if field.Type == psl.DateTime {
		return literal(l.CheckText(field.Pos, text))
	}
	return l.value(field, text)
}
