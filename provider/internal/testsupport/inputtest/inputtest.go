// Package inputtest gives a value to every declared input, so that a front's test covers an input from the day that it is added.
package inputtest

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"

// Sample is a value of the input's type, as JSON decodes it. It differs from the default, and from the other inputs' strings.
// An object has the fields that the front takes.
func Sample(in *input.Input, front input.Fronts) any {
	switch in.Type {
	case input.Bool:
		return !in.DefaultTrue
	case input.Integer:
		return 7.0
	case input.List:
		return []any{in.Name}
	case input.Map:
		return map[string]any{"key": in.Name}
	case input.Enum:
		return in.Values[len(in.Values)-1].Name
	case input.Object:
		return Samples(in.Fields(), front)
	case input.ObjectList:
		return []any{Samples(in.Fields(), front)}
	}
	return in.Path()
}

// Samples has a Sample for each of the inputs that the front takes, and that is a setting.
func Samples(inputs []*input.Input, front input.Fronts) map[string]any {
	values := map[string]any{}
	for _, in := range inputs {
		if in.On(front) && in.Type != input.Any {
			values[in.Name] = Sample(in, front)
		}
	}
	return values
}
