package psl

import (
	"cmp"
	"slices"
	"strings"
)

// operatorRule is one of PostgreSQL's operator classes that Prisma has a name for.
type operatorRule struct {
	sql     string
	methods []string
	// natives are the column types that it takes. Without any, it takes lists.
	natives []string
}

var operatorClasses = func() map[string]operatorRule {
	classes := map[string]operatorRule{
		"InetOps":          {"inet_ops", []string{"Gist", "SpGist"}, []string{"Inet"}},
		"TextOps":          {"text_ops", []string{"SpGist"}, []string{"Text", "VarChar", "Char"}},
		"JsonbOps":         {"jsonb_ops", []string{"Gin"}, []string{"JsonB"}},
		"JsonbPathOps":     {"jsonb_path_ops", []string{"Gin"}, []string{"JsonB"}},
		"ArrayOps":         {"array_ops", []string{"Gin"}, nil},
		"InetInclusionOps": {"inet_inclusion_ops", []string{"Brin"}, []string{"Inet"}},
	}
	// Each BRIN family has the first so many of these.
	variants := []struct{ name, sql string }{
		{"MinMaxOps", "_minmax_ops"}, {"BloomOps", "_bloom_ops"}, {"MinMaxMultiOps", "_minmax_multi_ops"},
	}
	for _, family := range []struct {
		name, natives string
		variants      int
	}{
		{"Bit", "Bit", 1}, {"VarBit", "VarBit", 1},
		{"Bpchar", "Char", 2}, {"Bytea", "ByteA", 2}, {"Text", "Text VarChar", 2},
		{"Date", "Date", 3}, {"Float4", "Real", 3}, {"Float8", "DoublePrecision", 3}, {"Inet", "Inet", 3},
		{"Int2", "SmallInt", 3}, {"Int4", "Integer", 3}, {"Int8", "BigInt", 3}, {"Numeric", "Decimal", 3},
		{"Oid", "Oid", 3}, {"Timestamp", "Timestamp", 3}, {"TimestampTz", "Timestamptz", 3},
		{"Time", "Time", 3}, {"TimeTz", "Timetz", 3}, {"Uuid", "Uuid", 3},
	} {
		for _, variant := range variants[:family.variants] {
			classes[family.name+variant.name] = operatorRule{
				strings.ToLower(family.name) + variant.sql, []string{"Brin"}, strings.Fields(family.natives),
			}
		}
	}
	return classes
}()

// implicitNatives are PostgreSQL's types for fields without @db.
var implicitNatives = map[Scalar]string{
	String: "Text", Int: "Integer", BigInt: "BigInt", Float: "DoublePrecision", Decimal: "Decimal",
	DateTime: "Timestamp", JSON: "JsonB", Bytes: "ByteA", Boolean: "Boolean",
}

func (o operatorRule) takes(f *field) bool {
	if o.natives == nil {
		return f.list
	}
	return slices.Contains(o.natives, cmp.Or(f.nativeName(), implicitNatives[f.out.Type]))
}

// operatorClass reads a key's `ops`, which may be nil, and checks that the index type suits the field.
func (r *resolver) operatorClass(x *index, f *field, at location, e *expression) string {
	method := cmp.Or(x.out.Method, "BTree")
	if e == nil {
		if !f.unsupported && !hasDefaultClass(method, f) {
			r.add(at, "a %s index has no default operator class for field %q: name one with ops:", method, f.name)
		}
		return ""
	}
	if x.name != "index" {
		r.add(e.location, "only @@index takes an operator class")
	}
	if e.isCall("raw") {
		return r.raw(e)
	}
	rule, known := operatorClasses[e.text]
	switch {
	case !known || e.kind != wordExpression:
		r.add(e.location, `expected an operator class such as JsonbPathOps or raw("...")`)
	case !slices.Contains(rule.methods, method):
		r.add(e.location, "%s needs an index with type: %s", e.text, strings.Join(rule.methods, " or "))
	case !rule.takes(f):
		r.add(e.location, "%s does not suit the type of field %q", e.text, f.name)
	}
	return rule.sql
}

func hasDefaultClass(method string, f *field) bool {
	if method == "BTree" || method == "Hash" {
		return true
	}
	if method == "Gist" {
		return f.out.Type == String && f.out.Native == nil
	}
	for _, rule := range operatorClasses {
		if slices.Contains(rule.methods, method) && rule.takes(f) {
			return true
		}
	}
	return false
}
