package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

func typeName(in *input.Input) string { return cmp.Or(in.TypeName, in.GoName()) }

func isObject(in *input.Input) bool { return in.Type == input.Object || in.Type == input.ObjectList }

// goType is a pointer where the zero value can be given and is not the default.
func goType(in *input.Input) string {
	name := map[input.Type]string{
		input.String: "string", input.Bool: "bool", input.Integer: "int", input.Duration: "string", input.Enum: "string",
		input.List: "[]string", input.Map: "map[string]string", input.ObjectList: "[]" + typeName(in), input.Any: "any",
	}[in.Type]
	if in.DefaultTrue || in.Positive && in.Type == input.Integer {
		return "*" + name
	}
	return name
}

func settingsCode() string {
	var code strings.Builder
	code.WriteString("package settings\n\n// Settings are a migration's inputs, as every front takes them. " +
		"A zero value means the default.\n")
	writeSettings(&code, "Settings", input.Top())
	for _, in := range input.All() {
		switch in.Type {
		case input.Object:
			fmt.Fprintf(&code, "// %s is the input %s.\n", in.GoName(), in)
			writeSettings(&code, in.GoName(), in.Fields())
		case input.ObjectList:
			fmt.Fprintf(&code, "// %s is an element of the input %s.\n", typeName(in), in)
			writeSettings(&code, typeName(in), in.Fields())
		case input.Enum:
			fmt.Fprintf(&code, "// The values of %s.\nconst (\n", in)
			for _, value := range in.Values {
				fmt.Fprintf(&code, "%s%s = %q\n", typeName(in), value.Identifier(), value.Name)
			}
			code.WriteString(")\n\n")
		}
	}
	return code.String()
}

func writeSettings(code *strings.Builder, name string, fields []*input.Input) {
	fmt.Fprintf(code, "type %s struct {\n", name)
	for _, in := range fields {
		fieldType, omit := goType(in), "omitempty"
		switch in.Type {
		case input.Any:
			continue
		case input.Duration:
			fieldType = "Duration"
		case input.Object:
			fieldType, omit = in.GoName(), "omitzero"
		}
		fmt.Fprintf(code, "%s %s `json:\"%s,%s\"`\n", in.GoName(), fieldType, in.Name, omit)
	}
	code.WriteString("}\n\n")
}

func argsCode() string {
	var code strings.Builder
	code.WriteString("package provider\n\nimport \"github.com/pulumi/pulumi-go-provider/infer\"\n\n")
	code.WriteString("// DatabaseMigrationArgs are the resource's inputs.\n")
	writeArgs(&code, "DatabaseMigrationArgs", "", input.Top())
	for _, in := range input.All() {
		if !in.On(input.Resource) || !isObject(in) && in.Type != input.Enum {
			continue
		}
		fmt.Fprintf(&code, "// %s is for the input %s.\n", typeName(in), in)
		if isObject(in) {
			writeArgs(&code, typeName(in), in.Path(), in.Fields())
			continue
		}
		fmt.Fprintf(&code, "type %[1]s string\n\n// Values implements infer.Enum.\n"+
			"func (%[1]s) Values() []infer.EnumValue[%[1]s] { return enumValues[%[1]s](%[2]q) }\n\n", typeName(in), in.Path())
	}
	return code.String()
}

func writeArgs(code *strings.Builder, name, path string, fields []*input.Input) {
	fmt.Fprintf(code, "type %s struct {\n", name)
	for _, in := range fields {
		if !in.On(input.Resource) {
			continue
		}
		fieldType, secret := goType(in), ""
		if in.Type == input.Object || in.Type == input.Enum {
			fieldType = "*" + typeName(in)
		}
		if in.Secrecy != 0 {
			secret = ` provider:"secret"`
		}
		fmt.Fprintf(code, "%s %s `pulumi:\"%s,optional\"%s`\n", in.GoName(), fieldType, in.Name, secret)
	}
	fmt.Fprintf(code, "}\n\n// Annotate implements infer.Annotated.\nfunc (v *%s) Annotate(a infer.Annotator) { describe(a, v, %q) }\n\n",
		name, path)
}
