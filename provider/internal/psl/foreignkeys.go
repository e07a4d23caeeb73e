package psl

import (
	"cmp"
	"slices"
)

var (
	actionNames = []string{"Cascade", "Restrict", "NoAction", "SetNull", "SetDefault"}
	actions     = map[string]Action{
		"Cascade": Cascade, "Restrict": Restrict, "NoAction": NoAction, "SetNull": SetNull, "SetDefault": SetDefault,
	}
)

// foreignKey reads the side of a relation that holds the columns. It returns nil after a mistake in them.
func (r *resolver) foreignKey(s, back *side) *ForeignKey {
	fields, references := r.relationColumns(s, s.owner, "fields"), r.relationColumns(s, s.target, "references")
	if fields == nil || references == nil {
		return nil
	}
	if len(fields) != len(references) {
		r.add(s.location, "fields and references must have the same length")
		return nil
	}
	r.checkUniqueness(s, back, fields, references)

	key := &ForeignKey{Pos: s.position(), Target: s.target.out}
	for i, f := range fields {
		to := references[i]
		if f.typeName != to.typeName || f.unsupported != to.unsupported {
			r.add(s.location, "field %q is of type %s, but refers to %q of type %s", f.name, f.typeName, to.name, to.typeName)
		}
		if f.optional && s.required() {
			r.add(s.location, "relation field %q must be optional, since %q is", s.name, f.name)
		}
		key.Fields, key.References = append(key.Fields, f.out), append(key.References, to.out)
	}

	anyRequired := slices.ContainsFunc(fields, (*field).required)
	onDelete := SetNull
	if anyRequired || s.required() {
		onDelete = Restrict
	}
	key.OnDelete = cmp.Or(r.action(s.args["onDelete"], anyRequired), onDelete)
	key.OnUpdate = cmp.Or(r.action(s.args["onUpdate"], anyRequired), Cascade)

	key.Name = r.constraintName(s.location, s.owner, foreignKeyName, s.constraint, "_fkey", fields)
	return key
}

func (r *resolver) relationColumns(s *side, m *model, parameter string) []*field {
	list := s.args[parameter]
	if list == nil || len(list.elements()) == 0 {
		r.add(s.location, "relation field %q needs @relation(%s: [...])", s.name, parameter)
		return nil
	}
	var columns []*field
	for _, item := range list.elements() {
		if e := item.value; e.kind != wordExpression {
			r.add(e.location, "expected the name of a field, without quotes")
		} else if f := r.columnNamed(m, e.location, e.text); f != nil {
			columns = append(columns, f)
		}
	}
	if len(columns) != len(list.elements()) {
		return nil
	}
	return columns
}

func (r *resolver) checkUniqueness(s, back *side, fields, references []*field) {
	if !s.target.uniques[fieldSet(references)] {
		r.add(s.location, "references must name the fields of an @id, @@id, @unique or @@unique of %q", s.target.name)
	}
	if !back.list && !s.owner.uniques[fieldList(fields)] {
		r.add(s.location, "a one-to-one relation needs its fields to be unique, in this order: add @unique or @@unique, or make %q a list",
			back.name)
	}
}

func (r *resolver) action(e *expression, anyRequired bool) Action {
	allowed := actionNames
	if r.emulated {
		allowed = r.dialect.emulatedActions
	}
	action := actions[r.choice(e, allowed...)]
	if action == SetNull && anyRequired && (r.emulated || !r.dialect.setNullOnRequired) {
		r.add(e.location, "SetNull needs the relation's fields to be optional")
	}
	return action
}
