package psl

import (
	"math"
	"slices"
)

// defaultFunction is a function that @default takes, other than dbgenerated.
type defaultFunction struct {
	scalars []Scalar
	// kind is what the database does, unless Prisma's client makes the value.
	kind     DefaultKind
	byClient bool
	// takes tells which numbers may be its one optional argument.
	takes func(int) bool
}

var defaultFunctions = map[string]defaultFunction{
	"autoincrement": {scalars: []Scalar{Int, BigInt}, kind: Autoincrement},
	"now":           {scalars: []Scalar{DateTime}, kind: Now},
	"uuid":          {scalars: []Scalar{String}, byClient: true, takes: func(version int) bool { return version == 4 || version == 7 }},
	"cuid":          {scalars: []Scalar{String}, byClient: true, takes: func(version int) bool { return version == 1 || version == 2 }},
	"nanoid": {scalars: []Scalar{String}, byClient: true, takes: func(length int) bool {
		return length >= 2 && length <= math.MaxUint8
	}},
	"ulid": {scalars: []Scalar{String}, byClient: true},
}

func (r *resolver) defaultOf(f *field, c call) *Default {
	e := r.required(c, r.bind(c, "value"), "value")
	switch {
	case e == nil:
		return nil
	case e.isCall("dbgenerated"):
		return r.generated(e)
	case f.unsupported:
		r.add(e.location, "the default of an Unsupported field must be dbgenerated(\"...\")")
		return nil
	case e.kind == callExpression:
		return r.defaultCall(f, e)
	case f.list && e.kind != listExpression:
		r.add(e.location, "the default of a list must be a list, such as []")
		return nil
	case !f.list && e.kind == listExpression:
		r.add(e.location, "field %q is not a list, so its default cannot be one", f.name)
		return nil
	}
	literal := &Default{Kind: Literal, Values: slices.Grow([]string(nil), len(e.items))}
	for _, item := range e.elements() {
		literal.Values = append(literal.Values, r.literal(f, &item.value))
	}
	return literal
}

func (r *resolver) generated(e *expression) *Default {
	r.refuseTrailingComma(e.call())
	generated := &Default{Kind: Generated}
	if len(e.items) == 0 {
		return generated
	}
	sql := e.items[0].value
	if len(e.items) > 1 || sql.kind != stringExpression || sql.text == "" {
		r.add(e.location, "dbgenerated takes no argument, or one string that is not empty")
	}
	generated.Expression = sql.text
	return generated
}

func (r *resolver) defaultCall(f *field, e *expression) *Default {
	r.refuseTrailingComma(e.call())
	function, known := defaultFunctions[e.text]
	switch {
	case !known:
		r.add(e.location, "@default has no function %s()", e.text)
	case !slices.Contains(function.scalars, f.out.Type):
		r.add(e.location, "%s() cannot be the default of a field of type %s", e.text, f.typeName)
	case len(e.items) > 1 || len(e.items) == 1 && (function.takes == nil || !function.takes(r.integer(&e.items[0].value, anyLength))):
		r.add(e.location, "%s() does not take this argument", e.text)
	case !function.byClient:
		return &Default{Kind: function.kind}
	}
	return nil
}
