package pushtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// sampleType is a field type, with SQL literals that fit it and a default.
type sampleType struct {
	spelling, fallback string
	values             []string
}

// Many of the texts are also numbers or enum values, so that casts of every verdict come up.
var sampleTypes = []sampleType{
	{"String", `"it's"`, []string{"'1'", "'22'", "'007'", "'A'", "'B'", "'1.5'"}},
	{"Int", "-1", []string{"0", "1", "22", "70000"}},
	{"BigInt", "9007199254740993", []string{"1", "5", "9007199254740993"}},
	{"Float", "0.25", []string{"1", "2.5", "-3"}},
	{"Decimal", "1.50", []string{"1", "0.125", "22"}},
	{"Boolean", "true", []string{"true", "false"}},
	{"DateTime", "now()", []string{"'2020-01-02 03:04:05'"}},
	{"Kind", "A", []string{"'A'", "'B'"}},
}

type sampleField struct {
	name                                 string
	kind                                 sampleType
	optional, defaulted, unique, indexed bool
}

type sampleModel struct {
	name   string
	fields []*sampleField
	// parent is the model that parentId refers to, if any.
	parent *sampleModel
}

// sample is a schema that can be edited at random.
type sample struct {
	random *rand.Rand
	models []*sampleModel
	kinds  []string
	serial int
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func (s *sample) name(prefix string) string {
	s.serial++
	return fmt.Sprint(prefix, s.serial)
}

func (s *sample) chance(n int) bool { return s.random.IntN(n) == 0 }

func (s *sample) newField() *sampleField {
	return &sampleField{
		name: s.name("f"), kind: pick(s.random, sampleTypes), optional: !s.chance(3), defaulted: s.chance(3), indexed: s.chance(4),
	}
}

func (s *sample) addModel() {
	model := &sampleModel{name: s.name("M"), fields: []*sampleField{s.newField(), s.newField(), s.newField()}}
	if len(s.models) > 0 && s.chance(2) {
		model.parent = pick(s.random, s.models)
	}
	s.models = append(s.models, model)
}

// edit makes one change, and notes it in renames if it is one.
func (s *sample) edit(renames map[string]string) {
	model := pick(s.random, s.models)
	field := pick(s.random, model.fields)
	switch s.random.IntN(14) {
	case 0:
		s.addModel()
	case 1:
		if len(s.models) > 1 && !slices.ContainsFunc(s.models, func(m *sampleModel) bool { return m.parent == model }) {
			s.models = slices.DeleteFunc(s.models, func(m *sampleModel) bool { return m == model })
		}
	case 2:
		model.fields = append(model.fields, s.newField())
	case 3:
		if len(model.fields) > 1 {
			model.fields = slices.DeleteFunc(model.fields, func(f *sampleField) bool { return f == field })
		}
	case 4, 5, 6:
		field.kind = pick(s.random, sampleTypes)
	case 7:
		field.optional = !field.optional
	case 8:
		field.defaulted = !field.defaulted
	case 9:
		field.unique, field.indexed = s.chance(2), s.chance(2)
	case 10:
		s.kinds = append([]string{"A"}, pick(s.random, [][]string{{"B"}, {"C"}, {"C", "B"}})...)
	case 11:
		model.parent = pick(s.random, []*sampleModel{nil, s.models[0]})
	default:
		renames[model.name+"."+field.name] = model.name + "." + field.name + "r"
		field.name += "r"
	}
}

func (s *sample) clone() *sample {
	clone, copies := *s, map[*sampleModel]*sampleModel{}
	clone.models = nil
	for _, model := range s.models {
		copied := &sampleModel{name: model.name}
		copies[model] = copied
		copied.parent = copies[model.parent]
		for _, field := range model.fields {
			copied.fields = append(copied.fields, new(*field))
		}
		clone.models = append(clone.models, copied)
	}
	return &clone
}

func (s *sample) String() string {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(fmt.Sprintf(format, args...) + "\n") }

	line("enum Kind {\n%s\n}", strings.Join(s.kinds, "\n"))
	for _, model := range s.models {
		line("model %s {\nid Int @id\nparentId Int?", model.name)
		for _, f := range model.fields {
			line("%s %s%s%s%s", f.name, f.kind.spelling, sqltext.If(f.optional, "?"),
				sqltext.If(f.defaulted, " @default("+f.kind.fallback+")"), sqltext.If(f.unique, " @unique"))
			line("%s", sqltext.If(f.indexed, "@@index(["+f.name+"])"))
		}
		if model.parent != nil {
			line("parent %s? @relation(%q, fields: [parentId], references: [id], onDelete: Cascade)", model.parent.name, model.name)
		}
		for _, child := range s.models {
			line("%s", sqltext.If(child.parent == model, fmt.Sprintf("of%[1]s %[1]s[] @relation(%[1]q)", child.name)))
		}
		line("}")
	}
	return text.String()
}
