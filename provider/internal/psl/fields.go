package psl

import (
	"slices"
	"strings"
)

// field is either a column, for which out is set, or one side of a relation, for which target is set. A field whose type is
// unknown has neither.
type field struct {
	*member
	out     *Field
	target  *model
	ignored bool
}

func (f *field) required() bool { return !f.optional && !f.list }

func (r *resolver) fields(m *model) {
	columnNames := make(map[string]bool, len(m.members))
	for _, declared := range m.members {
		r.checkName(declared.location, declared.name)
		if m.fields[declared.name] != nil {
			r.add(declared.location, "field %q is defined twice", declared.name)
			continue
		}
		f := &field{member: declared}
		f.attributes = r.distinct(f.attributes)
		m.fields[f.name] = f
		if f.target = r.models[f.typeName]; f.target != nil && !f.unsupported {
			m.links = append(m.links, f)
			continue
		}
		if f.out = r.column(f); f.out == nil {
			continue
		}
		r.columnAttributes(m, f)
		if columnNames[f.out.Name] {
			r.add(f.location, "the column name %q is already taken", f.out.Name)
		} else if columnNames[f.name] {
			r.add(f.location, "an earlier field is mapped to %q, which is this field's name", f.name)
		}
		columnNames[f.out.Name] = true
		m.columns = append(m.columns, f)
		m.out.Fields = append(m.out.Fields, f.out)
	}
}

func (r *resolver) column(f *field) *Field {
	out := &Field{Pos: f.position(), Name: f.name, Optional: f.optional, List: f.list}
	switch {
	case f.unsupported:
		out.Type, out.RawType = Unsupported, f.typeName
		r.refuseKnownType(f)
	case slices.Contains(scalars, Scalar(f.typeName)):
		out.Type = Scalar(f.typeName)
	case r.enums[f.typeName] != nil:
		out.Type, out.Enum = Enumerated, r.enums[f.typeName].out
	default:
		r.add(f.location, "type %q is not a built-in type, a model or an enum", f.typeName)
		return nil
	}
	r.supports(f.location, !f.list || r.dialect.lists, "lists of scalars")
	return out
}

func (r *resolver) columnAttributes(m *model, f *field) {
	for _, c := range f.attributes {
		switch c.name {
		case "id", "unique":
			// Keys are read after the columns, since their default names are made from the columns' names.
		case "map":
			f.out.Name = r.mappedName(c)
		case "default":
			f.out.Default = r.defaultOf(f, c)
		case "ignore":
			r.ignore(m, f, c)
		case "updatedAt":
			r.bind(c, "")
			if f.out.Type != DateTime || f.list {
				r.add(c.location, "@updatedAt needs a DateTime field that is not a list")
			}
		case "shardKey":
			r.bind(c, "")
			r.shardKey(c, []*field{f})
		default:
			if name, ok := strings.CutPrefix(c.name, r.nativePrefix); ok {
				r.native(f, name, c)
			} else {
				r.add(c.location, "a scalar field has no attribute @%s", c.name)
			}
		}
	}
}

func (r *resolver) ignore(m *model, f *field, c call) {
	r.bind(c, "")
	f.ignored = true
	switch {
	case f.unsupported:
		r.add(c.location, "an Unsupported field is ignored already, and cannot take @ignore")
	case m.ignored && f.out != nil:
		r.add(c.location, "a field of a model with @@ignore cannot take @ignore")
	}
}

// columnNamed resolves a reference to one of m's columns. It returns nil after a mistake.
func (r *resolver) columnNamed(m *model, at location, name string) *field {
	f := m.fields[name]
	switch {
	case f == nil:
		r.add(at, "%s %q has no field %q", m.keyword, m.name, name)
	case f.out != nil:
		return f
	case f.target != nil:
		r.add(at, "%q is a relation field: name the scalar fields behind it", name)
	}
	return nil
}
