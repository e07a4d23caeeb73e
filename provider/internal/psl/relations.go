package psl

import "cmp"

// side is one end of a relation: a relation field and the arguments of its @relation.
type side struct {
	*field
	owner *model
	// relation and constraint are the values of the arguments `name` and `map`.
	relation, constraint string
	args                 arguments
}

// relationKey is shared by the two sides of a relation. The model whose name sorts first is a.
type relationKey struct {
	a, b *model
	name string
}

func (r *resolver) relations(models []*model) {
	var order []relationKey
	sides := map[relationKey][]*side{}
	for _, m := range models {
		for _, f := range m.links {
			s := r.side(m, f)
			key := relationKey{m, f.target, s.relation}
			if key.b.name < key.a.name {
				key.a, key.b = key.b, key.a
			}
			if sides[key] == nil {
				order = append(order, key)
			}
			sides[key] = append(sides[key], s)
		}
	}
	var cascades []*side
	for _, key := range order {
		if owner := r.relation(key, sides[key]); owner != nil {
			cascades = append(cascades, owner)
		}
	}
	r.checkCycles(cascades)
}

func (r *resolver) side(m *model, f *field) *side {
	s := &side{field: f, owner: m}
	for _, c := range f.attributes {
		switch c.name {
		case "relation":
			s.args = r.bind(c, "name", "fields", "references", "onDelete", "onUpdate", "map")
			s.relation, s.constraint = r.name(s.args["name"]), r.name(s.args["map"])
			r.supports(c.location, s.constraint == "" || r.dialect.namedForeignKeys, "named foreign keys")
		case "ignore":
			r.ignore(m, f, c)
		default:
			r.add(c.location, "a relation field has no attribute @%s", c.name)
		}
	}
	if f.target.ignored && !f.ignored && !m.ignored {
		r.add(f.location, "field %q needs @ignore, since %q has @@ignore", f.name, f.target.name)
	}
	return s
}

// relation checks a relation and adds what it needs in the database. If Prisma's client would
// cascade along it, it returns the side that holds the foreign key.
func (r *resolver) relation(key relationKey, sides []*side) *side {
	first, last := sides[0], sides[len(sides)-1]
	self := key.a == key.b
	switch {
	case len(sides) == 1:
		r.add(first.location, "relation field %q has no opposite field in %q", first.name, first.target.name)
		return nil
	case len(sides) > 2 || self && key.name == "" || !self && first.owner == last.owner:
		r.add(last.location, "the relations between %q and %q are ambiguous: give each pair of fields its own @relation(\"name\")",
			key.a.name, key.b.name)
		return nil
	case first.list && last.list:
		r.joinTable(key, sides)
		return nil
	}
	owner, back := first, last
	if first.list || !last.list && first.args["fields"] == nil && (last.args["fields"] != nil || last.required()) {
		owner, back = last, first
	}
	r.refuseArguments(back, "belongs on the other side of the relation, with its fields", back.list)
	if back.required() {
		r.add(back.location, "field %q must be optional or a list, since the foreign key is on the other side", back.name)
	}
	foreignKey := r.foreignKey(owner, back)
	switch {
	case foreignKey == nil:
	case r.emulated && (modifies(foreignKey.OnDelete) || modifies(foreignKey.OnUpdate)):
		return owner
	case !r.emulated && !key.a.isView() && !key.b.isView():
		owner.owner.out.ForeignKeys = append(owner.owner.out.ForeignKeys, foreignKey)
	}
	return nil
}

func (r *resolver) refuseArguments(s *side, reason string, allowEmpty bool) {
	for _, name := range []string{"fields", "references", "onDelete", "onUpdate"} {
		if e := s.args[name]; e != nil && (!allowEmpty || len(e.elements()) > 0) {
			r.add(e.location, "%q %s", name, reason)
			return
		}
	}
}

func (r *resolver) joinTable(key relationKey, sides []*side) {
	for _, s := range sides {
		r.refuseArguments(s, "has no place in an implicit many-to-many relation", false)
		if len(s.target.id) != 1 {
			r.add(s.location, "an implicit many-to-many relation needs %q to have an @id of one field", s.target.name)
		}
	}
	name := "_" + cmp.Or(key.name, key.a.name+"To"+key.b.name)
	if key.a.isView() || key.b.isView() {
		return
	}
	r.claim(sides[0].location, claim{kind: "table", namespace: key.a.out.Namespace, name: name})
	r.schema.JoinTables = append(r.schema.JoinTables, &JoinTable{
		Pos: sides[0].position(), Namespace: key.a.out.Namespace, Name: name,
		A: key.a.out, B: key.b.out, Declared: [2]string{key.a.name, key.b.name}, ForeignKeys: !r.emulated,
	})
}

func modifies(action Action) bool { return action != Restrict && action != NoAction }

// checkCycles refuses cascades that Prisma's client would follow forever.
func (r *resolver) checkCycles(cascades []*side) {
	from := map[*model][]*side{}
	for _, s := range cascades {
		from[s.owner] = append(from[s.owner], s)
	}
	entered, left := map[*model]bool{}, map[*model]bool{}
	var visit func(*model)
	visit = func(m *model) {
		if entered[m] {
			return
		}
		entered[m] = true
		for _, s := range from[m] {
			if entered[s.target] && !left[s.target] {
				r.add(s.location,
					`under relationMode = "prisma" a cycle of relations needs one whose onDelete and onUpdate are Restrict or NoAction`)
			}
			visit(s.target)
		}
		left[m] = true
	}
	for _, s := range cascades {
		visit(s.owner)
	}
}
