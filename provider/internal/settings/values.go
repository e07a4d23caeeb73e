package settings

import (
	"reflect"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// given is an input that has a value other than its default.
type given struct {
	*input.Input
	value reflect.Value
}

// given lists them in the order of their declaration, with the fields of objects and of the elements of lists.
func (s *Settings) given() []given { return givenIn(reflect.ValueOf(s).Elem(), input.Top()) }

func givenIn(object reflect.Value, fields []*input.Input) []given {
	var all []given
	for _, in := range fields {
		value := object.FieldByName(in.GoName())
		if in.Type == input.Any || isDefault(in, value) {
			continue
		}
		all = append(all, given{in, value})
		switch in.Type {
		case input.Object:
			all = append(all, givenIn(value, in.Fields())...)
		case input.ObjectList:
			for _, element := range value.Seq2() {
				all = append(all, givenIn(element, in.Fields())...)
			}
		}
	}
	return all
}

func isDefault(in *input.Input, value reflect.Value) bool {
	if value.Kind() == reflect.Slice || value.Kind() == reflect.Map {
		return value.Len() == 0
	}
	return value.IsZero() || in.DefaultTrue && value.Elem().Bool()
}

// Has reports whether the input has a value other than its default.
func (s Settings) Has(in *input.Input) bool {
	return slices.ContainsFunc(s.given(), func(g given) bool { return g.Input == in })
}

// Path is the value of an input that has Content.
func (s Settings) Path(in *input.Input) string {
	return reflect.ValueOf(s).FieldByName(in.GoName()).String()
}

// WithoutLocal leaves out the inputs that mean something only on this machine.
func (s Settings) WithoutLocal() Settings {
	for _, g := range s.given() {
		if g.Local {
			g.value.SetZero()
		}
	}
	return s
}
