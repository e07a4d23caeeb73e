package provider

import (
	"reflect"

	"github.com/go-viper/mapstructure/v2"
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// settings copies the inputs by their names. Their defaults belong to package settings and are
// never written into the state, so a new input or default is no change to an existing stack.
func (v DatabaseMigrationArgs) settings() settings.Settings {
	var given settings.Settings
	// Both types are generated from one declaration, so their fields fit.
	_ = mapstructure.Decode(v, &given)
	return given
}

// describe gives the schema the descriptions of the object at a path, or with an empty path those of the resource's inputs.
func describe(a infer.Annotator, object any, path string) {
	fields := input.Top()
	if in := input.At(path); in != nil {
		a.Describe(object, in.TypeDescription)
		fields = in.Fields()
	}
	for _, in := range fields {
		if in.On(input.Resource) {
			a.Describe(reflect.ValueOf(object).Elem().FieldByName(in.GoName()).Addr().Interface(), in.Description)
		}
	}
}

func enumValues[T ~string](path string) []infer.EnumValue[T] {
	var values []infer.EnumValue[T]
	for _, value := range input.At(path).Values {
		values = append(values, infer.EnumValue[T]{Name: value.Identifier(), Value: T(value.Name), Description: value.Description})
	}
	return values
}
