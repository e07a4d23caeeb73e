package psl

import (
	"slices"
	"strings"
)

// model is a model or a view, with what its checks need beyond the table.
type model struct {
	*block
	out     *Model
	ignored bool
	fields  map[string]*field
	// columns and links are the scalar and the relation fields, in source order.
	columns, links []*field
	// id holds the primary key's fields.
	id []*field
	// uniques holds the key and the uniques, by fieldList and by fieldSet.
	uniques map[string]bool
	// identified is true once a key or a unique has only required fields.
	identified bool
}

func (m *model) isView() bool { return m.keyword == "view" }

func (r *resolver) model(m *model) {
	m.out = &Model{Pos: m.position(), Namespace: r.namespace(m.block), Name: m.name}
	m.fields, m.uniques = make(map[string]*field, len(m.members)), map[string]bool{}
	var indexes []call
	for _, c := range r.distinct(m.attributes, "index", "unique", "fulltext") {
		switch c.name {
		case "map":
			m.out.Name = r.mappedName(c)
		case "ignore":
			r.bind(c, "")
			m.ignored = true
		case "id", "unique", "index", "fulltext", "shardKey":
			indexes = append(indexes, c)
		case "schema":
		default:
			r.add(c.location, "a %s has no attribute @@%s", m.keyword, c.name)
		}
	}
	r.claim(m.location, claim{kind: "table", namespace: m.out.Namespace, name: m.out.Name})

	before := r.count
	r.fields(m)
	for _, c := range indexes {
		r.blockIndex(m, c)
	}
	for _, f := range m.columns {
		for _, c := range f.attributes {
			if c.name == "id" || c.name == "unique" {
				r.fieldIndex(m, f, c)
			}
		}
	}
	if m.isView() {
		return
	}
	if len(m.columns) > r.dialect.maxColumns {
		r.add(m.location, "model %q has %d columns, past the %s provider's limit of %d", m.name, len(m.columns), r.schema.Provider,
			r.dialect.maxColumns)
	}
	// An earlier mistake may be why there is no key.
	if !m.identified && !m.ignored && r.count == before {
		r.add(m.location, "model %q needs an @id, @@id, @unique or @@unique over required fields", m.name)
	}
	r.checkAutoincrement(m)
	r.schema.Models = append(r.schema.Models, m.out)
}

// shardKey checks a hint to Prisma's client, which does not shape the database.
func (r *resolver) shardKey(c call, fields []*field) {
	r.supports(c.location, r.dialect.shardKeys, "shard keys")
	if slices.ContainsFunc(fields, func(f *field) bool { return !f.required() }) {
		r.add(c.location, "the fields of a shard key must be required")
	}
}

func (r *resolver) checkAutoincrement(m *model) {
	if r.dialect.freeAutoincrement {
		return
	}
	seen := false
	for _, f := range m.columns {
		if f.out.Default == nil || f.out.Default.Kind != Autoincrement {
			continue
		}
		leads := func(index *Index) bool { return index != nil && index.Keys[0].Field == f.out }
		switch {
		case seen:
			r.supports(f.location, false, "more than one autoincrement() in a model")
		case !r.dialect.nonIDAutoincrement:
			r.supports(f.location, len(m.id) == 1 && m.id[0] == f, "autoincrement() on a field that is not the @id")
		default:
			indexed := leads(m.out.PrimaryKey) || slices.ContainsFunc(m.out.Indexes, leads)
			r.supports(f.location, indexed, "autoincrement() on a field that does not lead an index")
		}
		seen = true
	}
}

// fieldList and fieldSet are map keys for fields, in their order and in any order.
func fieldList(fields []*field) string { return "list " + strings.Join(fieldNames(fields), " ") }

func fieldSet(fields []*field) string {
	names := fieldNames(fields)
	slices.Sort(names)
	return "set " + strings.Join(names, " ")
}

func fieldNames(fields []*field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	return names
}
