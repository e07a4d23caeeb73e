package postgres

import (
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

const now = "CURRENT_TIMESTAMP"

var number = regexp.MustCompile(`^-?\d+(\.\d+)?$`)

func (l *lowering) setDefault(column *catalog.Column, field *psl.Field) {
	switch field.Default.Kind {
	case psl.Now:
		column.Default = now
	case psl.Autoincrement:
		// Prisma gives an OID no sequence.
		column.Autoincrement, column.Details = serials[column.Type.Name] != "", pgColumn{serial: true}
	case psl.Generated:
		column.Default = l.fragment(field.Pos, field.Default.Expression)
		column.AnyDefault = column.Default == ""
		if strings.EqualFold(column.Default, "NULL") {
			column.Default = ""
		}
	case psl.Literal:
		column.Constant = true
		column.Default = sqltext.List(field.Default.Values, func(value string) string { return l.constant(field, value) })
		if field.List {
			column.Default = "ARRAY[" + column.Default + "]::" + l.Spell(column.Type)
		}
	}
}

// constant writes a value as Prisma does, so that both store the same default.
func (l *lowering) constant(field *psl.Field, value string) string {
	switch field.Type {
	case psl.Int, psl.BigInt, psl.Float, psl.Decimal:
		if number.MatchString(value) {
			return value
		}
	case psl.Boolean:
		if value == "true" || value == "false" {
			return value
		}
	case psl.DateTime:
		if instant, err := time.Parse(time.RFC3339Nano, strings.ToUpper(value)); err == nil {
			value = instant.Format("2006-01-02 15:04:05.999999999 -07:00")
		}
	case psl.Bytes:
		if data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(value, "=")); err == nil {
			value = `\x` + hex.EncodeToString(data)
		}
	}
	l.CheckText(field.Pos, value)
	return literal(value)
}

// token matches what must be read whole, or else one character.
var token = regexp.MustCompile(`^(?s)([eE]'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|\$(?:[\pL_][\pL\d_]*)?\$|[\pL_][\pL\d_$]*|--|/\*|.)`)

// fragment checks SQL that the schema gives verbatim. It must stay within its place in the
// statement: one that ended the expression could add a change that the guard has not seen.
func (l *lowering) fragment(at psl.Position, sql string) string {
	l.CheckText(at, sql)
	depth, whole := 0, true
	for rest := sql; rest != "" && whole; {
		next := token.FindString(rest)
		rest = rest[len(next):]
		switch {
		case next == "(" || next == "[":
			depth++
		case next == ")" || next == "]":
			depth--
			whole = depth >= 0
		case next == ",":
			whole = depth > 0
		case next == ";" || next == "'" || next == `"` || next == "--" || next == "/*":
			whole = false
		case len(next) > 1 && next[0] == '$':
			_, rest, whole = strings.Cut(rest, next)
		}
	}
	if !whole || depth != 0 {
		l.Problem(at, "%q is not a single SQL expression or type: check its quotes and brackets, and leave out comments and semicolons",
			sql)
	}
	return strings.TrimSpace(sql)
}
