package psl

type enum struct {
	out *Enum
	// values maps each value to its database name.
	values map[string]string
	// mapped holds the database names that @map gives.
	mapped map[string]bool
}

func (r *resolver) enum(b *block) *enum {
	e := &enum{
		out:    &Enum{Pos: b.position(), Namespace: r.namespace(b), Name: b.name, Values: make([]string, 0, len(b.members))},
		values: make(map[string]string, len(b.members)),
		mapped: map[string]bool{},
	}
	for _, c := range r.distinct(b.attributes) {
		switch c.name {
		case "map":
			e.out.Name = r.mappedName(c)
		case "schema":
		default:
			r.add(c.location, "an enum has no attribute @@%s", c.name)
		}
	}
	r.claim(b.location, claim{kind: "enum", namespace: e.out.Namespace, name: e.out.Name})
	if len(b.members) == 0 {
		r.add(b.location, "enum %q needs at least one value", b.name)
	}
	for _, value := range b.members {
		r.checkName(value.location, value.name)
		if _, taken := e.values[value.name]; taken {
			r.add(value.location, "value %q is defined twice", value.name)
		}
		name := value.name
		for _, c := range r.distinct(value.attributes) {
			if c.name == "map" {
				name = r.text(r.required(c, r.bind(c, "name"), "name"))
				e.mapped[name] = true
			} else {
				r.add(c.location, "an enum value has no attribute @%s", c.name)
			}
		}
		e.values[value.name] = name
		e.out.Values = append(e.out.Values, name)
	}
	r.schema.Enums = append(r.schema.Enums, e.out)
	return e
}
