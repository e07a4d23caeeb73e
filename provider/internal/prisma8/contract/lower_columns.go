package contract

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// typeName is how a catalog spells one of a contract's data types.
func typeName(dataType string) string {
	switch name, _ := strings.CutPrefix(dataType, "pg/"); name {
	case dataType:
	case "int2":
		return "SMALLINT"
	case "int4":
		return "INTEGER"
	case "int8":
		return "BIGINT"
	case "float4":
		return "REAL"
	case "float8":
		return "DOUBLE PRECISION"
	case "numeric":
		return "DECIMAL"
	case "bool":
		return "BOOLEAN"
	case "text", "varchar", "char", "oid", "money", "timestamp", "timestamptz", "date", "time", "timetz", "json", "jsonb", "bytea", "uuid",
		"xml", "bit", "varbit", "inet":
		return strings.ToUpper(name)
	}
	return ""
}

func (l *lowering) columnType(declared column) (t catalog.Type) {
	params := declared.TypeParams
	if size := cmp.Or(params.Length, params.Precision); size != nil {
		t.Size = strconv.Itoa(*size)
		if declared.DataType == "pg/numeric" {
			t.Size += "," + strconv.Itoa(*cmp.Or(params.Scale, new(0)))
		}
	}
	switch declared.DataType {
	case "pg/enum":
		if t.Enum = qualified(home, params.TypeName); strings.Contains(params.TypeName, ".") {
			namespace, name, _ := strings.Cut(params.TypeName, ".")
			t.Enum = qualified(namespace, name)
		}
	case "sql/raw":
		t.Name, t.List = strings.CutSuffix(l.sql(params.SQL), "[]")
		t.Raw = true
	case "pg/interval", "pg/tsquery":
		t = catalog.Type{Name: strings.TrimPrefix(declared.DataType, "pg/") + sqltext.If(t.Size != "", "("+t.Size+")"), Raw: true}
	case "pg/text-array":
		t.Name, t.List = "TEXT", true
	default:
		t.Name = typeName(declared.DataType)
	}
	if t.Name == "" && !t.IsEnum() {
		l.refuse("the data type %q", declared.DataType)
	}
	return t
}

func (l *lowering) column(name string, declared column) *catalog.Column {
	c := &catalog.Column{Name: name, Required: !declared.Nullable, Type: l.columnType(declared)}
	many, isList := declared.Many.(map[string]any)
	if isList && !slices.Equal(sortedKeys(many), []string{"elementNullable"}) || !isList && declared.Many != nil && declared.Many != false {
		l.refuse("the list %s", marker.Canonical(declared.Many))
	}
	c.Type.List = c.Type.List || isList
	if declared.Control != "" && declared.Control != "managed" {
		l.refuse("the control policy %q", declared.Control)
	}
	switch given := declared.Default; {
	case given == nil:
	case given.Kind == "literal":
		c.Default = l.constant(given.Value, c.Type)
		c.Constant = c.Default != ""
	case given.Kind != "function":
		l.refuse("a default of the kind %q", given.Kind)
	case given.Expression == "autoincrement()":
		if c.Autoincrement = true; c.Type.List || !slices.Contains([]string{"SMALLINT", "INTEGER", "BIGINT"}, c.Type.Name) {
			l.refuse("autoincrement() on the type %q", declared.DataType)
		}
	default:
		c.Default = l.expression(given.Expression)
	}
	return c
}

// expression puts a default in parentheses, unless it is one word or a call without arguments.
func (l *lowering) expression(text string) string {
	text = l.sql(text)
	tokens := sqlscan.PostgreSQL.List(strings.TrimSuffix(text, "()"))
	switch {
	case len(tokens) == 0 || tokens[0].Is("NULL") && (len(tokens) == 1 || tokens[1].Is(":")):
		return ""
	case len(tokens) == 1:
		return text
	}
	return "(" + text + ")"
}

// constant has the casts that Prisma's has, since the server keeps them. It is empty for NULL.
func (l *lowering) constant(value any, t catalog.Type) string {
	cast := "::" + postgres.Dialect{}.Spell(t)
	if items, isArray := value.([]any); isArray && t.List {
		if len(items) == 0 {
			return "'{}'"
		}
		return "ARRAY[" + sqltext.List(items, func(item any) string { return l.scalar(item, t) }) + "]" + cast
	}
	if value == nil && (t.List || !isJSON(t)) {
		return ""
	}
	text := l.scalar(value, t)
	bare := t.IsEnum() || slices.Contains([]string{"TEXT", "VARCHAR", "CHAR"}, t.Name)
	return text + sqltext.If(strings.HasSuffix(text, "'") && !bare, cast)
}

func isJSON(t catalog.Type) bool { return t.Name == "JSON" || t.Name == "JSONB" }

func (l *lowering) scalar(value any, t catalog.Type) string {
	text, isText := value.(string)
	switch {
	case value == nil && t.List:
		return "NULL"
	case isJSON(t):
		text = marker.Canonical(value)
	case !isText:
		switch value.(type) {
		case bool, float64:
		default:
			l.refuse("the default %s", marker.Canonical(value))
		}
		return marker.Canonical(value)
	case t.Name == "BYTEA":
		data, err := base64.StdEncoding.DecodeString(text)
		if text = `\x` + hex.EncodeToString(data); err != nil {
			l.refuse("a default that is not base64")
		}
	case t.Name == "DATE" || strings.HasPrefix(t.Name, "TIMESTAMP"):
		text = withEra(text)
	}
	if strings.Contains(text, "\x00") {
		l.refuse("a default with a zero byte")
	}
	return marker.Literal(text)
}

// withEra rewrites a date whose year has a sign, as ISO 8601 has it before the year 1 and after 9999. The server reads no such year.
func withEra(date string) string {
	end := strings.Index(date[min(len(date), 1):], "-") + 1
	year, err := strconv.Atoi(date[:end])
	switch {
	case err != nil:
		return date
	case year < 1:
		return fmt.Sprintf("%04d%s BC", 1-year, date[end:])
	}
	return strings.TrimLeft(date[:end], "+") + date[end:]
}
