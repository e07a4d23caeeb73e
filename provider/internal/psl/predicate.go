package psl

import "strings"

// predicate reads the `where` of a partial index.
func (r *resolver) predicate(m *model, out *Index, e *expression) {
	if r.supports(e.location, r.dialect.partialIndexes, "partial indexes") && !r.schema.PartialIndexes {
		r.add(e.location, `where needs "partialIndexes" in a generator's previewFeatures`)
	}
	switch {
	case e.isCall("raw"):
		before := r.count
		if out.Where = r.raw(e); strings.TrimSpace(out.Where) == "" && r.count == before {
			r.add(e.location, "the predicate cannot be empty")
		}
	case e.kind == objectExpression && len(e.items) > 0:
		for _, entry := range e.items {
			if f := r.columnNamed(m, entry.value.location, entry.name); f != nil {
				out.Conditions = append(out.Conditions, r.condition(f, &entry.value))
			}
		}
	default:
		r.add(e.location, `expected raw("...") or conditions such as { active: true }`)
	}
}

func (r *resolver) condition(f *field, e *expression) Condition {
	condition := Condition{Field: f.out}
	if e.kind == objectExpression && len(e.items) == 1 && e.items[0].name == "not" {
		condition.Not, e = true, &e.items[0].value
	}
	if e.kind != wordExpression || e.text != "null" {
		condition.Value = new(r.comparand(f, e))
	}
	return condition
}

func (r *resolver) comparand(f *field, e *expression) string {
	switch f.out.Type {
	case Boolean:
		return r.choice(e, "true", "false")
	case String, DateTime:
		return r.text(e)
	case Enumerated:
		// Prisma passes the string to the database as it is, so a database name comes first.
		enum, text := r.enums[f.typeName], r.text(e)
		if name, known := enum.values[text]; known && !enum.mapped[text] {
			return name
		}
		return text
	case JSON, Bytes, Unsupported:
		r.add(e.location, `field %q can be compared only with null: use raw("...")`, f.name)
	default:
		if e.kind != numberExpression {
			r.add(e.location, "expected a number")
		}
	}
	return e.text
}
