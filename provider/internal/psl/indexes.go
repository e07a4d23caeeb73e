package psl

import (
	"slices"
	"strings"
)

// indexParameters are the named arguments of each block attribute.
var indexParameters = map[string][]string{
	"id":       {"name", "map"},
	"unique":   {"name", "map", "where"},
	"index":    {"name", "map", "where", "type"},
	"fulltext": {"map"},
}

// index is a key, unique or index while it is being read.
type index struct {
	call
	args   arguments
	out    *Index
	fields []*field
}

func (r *resolver) fieldIndex(m *model, f *field, c call) {
	parameters := []string{"map", "sort", "length"}
	if c.name == "unique" {
		parameters = append(parameters, "where")
	}
	x := &index{call: c, args: r.bind(c, "", parameters...), out: &Index{}}
	r.addKey(x, f, c.location, x.args)
	r.addIndex(m, x)
}

func (r *resolver) blockIndex(m *model, c call) {
	x := &index{call: c, args: r.bind(c, "fields", indexParameters[c.name]...), out: &Index{}}
	if method := x.args["type"]; method != nil {
		x.out.Method = r.choice(method, "BTree", "Hash", "Gist", "Gin", "SpGist", "Brin")
		r.supports(method.location, r.dialect.indexMethods || x.out.Method == "BTree", "this index type")
	}
	list := r.required(c, x.args, "fields")
	if list == nil {
		return
	}
	if len(list.elements()) == 0 {
		r.add(list.location, "the list of fields cannot be empty")
		return
	}
	seen := map[*field]bool{}
	for _, item := range list.elements() {
		e := item.value
		if e.kind != wordExpression && e.kind != callExpression {
			r.add(e.location, "expected the name of a field, without quotes")
			continue
		}
		if f := r.columnNamed(m, e.location, e.text); f != nil {
			if seen[f] {
				r.add(e.location, "field %q is listed twice", f.name)
			}
			seen[f] = true
			r.addKey(x, f, e.location, keyArguments(e.items))
		}
	}
	if c.name == "shardKey" {
		r.shardKey(c, x.fields)
	} else if len(x.fields) == len(list.elements()) {
		r.addIndex(m, x)
	}
}

// keyArguments does not use bind, because in this place Prisma ignores the arguments that it does not know.
func keyArguments(items []argument) arguments {
	args := arguments{}
	for i := range items {
		args[items[i].name] = &items[i].value
	}
	return args
}

func (r *resolver) addKey(x *index, f *field, at location, args arguments) {
	key := Key{Field: f.out, Descending: r.choice(args["sort"], "Asc", "Desc") == "Desc"}
	switch {
	case args["sort"] == nil:
	case x.name == "id":
		r.supports(at, false, "a sort order in a primary key")
	case x.name == "fulltext" || x.out.Method == "Hash":
		r.add(at, "this kind of index has no sort order")
	}

	rule := r.dialect.natives[f.nativeName()]
	switch length := args["length"]; {
	case x.name == "fulltext":
		if length != nil {
			r.add(at, "@@fulltext takes no length")
		}
	case length != nil:
		key.Length = r.integer(length, anyLength)
		if r.supports(at, r.dialect.prefixLengths, "a length in an index") &&
			f.out.Type != String && f.out.Type != Bytes && !f.unsupported {
			r.add(at, "only String and Bytes fields take a length")
		}
	case rule.prefixed:
		r.add(at, "a %s field needs a length in an index, such as length: 191", f.nativeName())
	case rule.unindexable:
		r.add(at, "a field of type %s cannot be in an index", f.nativeName())
	}
	key.OperatorClass = r.operatorClass(x, f, at, args["ops"])
	x.fields, x.out.Keys = append(x.fields, f), append(x.out.Keys, key)
}

func (r *resolver) addIndex(m *model, x *index) {
	out := x.out
	out.Pos, out.Unique, out.Fulltext = x.position(), x.name == "id" || x.name == "unique", x.name == "fulltext"
	given := r.name(x.args["map"])
	if out.Unique {
		r.checkClientName(m, x)
	} else if x.args["name"] != nil {
		if given != "" {
			r.add(x.location, "@@index takes either name or map")
		}
		given = r.name(x.args["name"])
	}
	if out.Fulltext {
		r.supports(x.location, r.dialect.fulltext, "@@fulltext")
	}
	if out.Method == "SpGist" && len(x.fields) > 1 {
		r.add(x.location, "a SpGist index can have only one field")
	}
	if where := x.args["where"]; where != nil {
		r.predicate(m, out, where)
	}
	if out.Unique {
		m.uniques[fieldList(x.fields)], m.uniques[fieldSet(x.fields)] = true, true
		m.identified = m.identified || !slices.ContainsFunc(x.fields, func(f *field) bool { return f.optional || f.unsupported })
	}

	switch x.name {
	case "id":
		r.primaryKey(m, x, given)
		return
	case "unique":
		out.Name = r.constraintName(x.location, m, indexName, given, "_key", x.fields)
	default:
		out.Name = r.constraintName(x.location, m, indexName, given, "_idx", x.fields)
	}
	m.out.Indexes = append(m.out.Indexes, out)
}

func (r *resolver) primaryKey(m *model, x *index, given string) {
	if m.id != nil {
		r.add(x.location, "a model can have only one @id or @@id: for a key of several fields use @@id([a, b])")
		return
	}
	r.supports(x.location, given == "" || r.dialect.namedPrimaryKeys, "named primary keys")
	if !m.ignored && slices.ContainsFunc(x.fields, func(f *field) bool { return !f.required() }) {
		r.add(x.location, "the fields of a primary key must be required")
	}
	x.out.Name = r.constraintName(x.location, m, primaryKeyName, given, "_pkey", nil)
	m.id, m.out.PrimaryKey = x.fields, x.out
}

// checkClientName checks the name under which Prisma's client offers a compound key.
func (r *resolver) checkClientName(m *model, x *index) {
	given := r.name(x.args["name"])
	if m.fields[given] != nil {
		r.add(x.location, "the name %q is already a field's", given)
	}
	joined := strings.Join(fieldNames(x.fields), "_")
	if len(x.fields) > 1 && m.fields[joined] != nil && (given == "" || x.name == "unique") {
		r.add(x.location, "field %q has the name that Prisma's client gives this key", joined)
	}
	if strings.ContainsFunc(given, func(c rune) bool { return c > 'z' || c != '_' && !startsWord(c) }) {
		r.add(x.location, "name: takes only letters, digits and underscores; use map: for the database's name")
	}
	if given != "" {
		r.claim(x.location, claim{kind: "key", name: given, table: m})
	}
}
