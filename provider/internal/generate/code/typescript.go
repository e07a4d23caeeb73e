package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// props are the inputs that the construct takes, with the fields of a flat object in its place.
func props(inputs []*input.Input) []*input.Input {
	var taken []*input.Input
	for _, in := range inputs {
		if in.FlatProps {
			taken = append(taken, props(in.Fields())...)
		} else if in.On(input.Construct) {
			taken = append(taken, in)
		}
	}
	return taken
}

func propsCode() string {
	var code strings.Builder
	code.WriteString("import type { Duration } from \"aws-cdk-lib\";\n")
	writeInterface(&code, "MigrationOptions", "The props that the construct shares with the Pulumi resource.", props(input.Top()))
	for _, in := range input.All() {
		if isObject(in) && !in.FlatProps && in.On(input.Construct) {
			writeInterface(&code, typeName(in)+"Options", propDoc(in), props(in.Fields()))
		}
	}
	return code.String()
}

func propDoc(in *input.Input) string { return cmp.Or(in.PropDoc, in.Description) }

func writeInterface(code *strings.Builder, name, doc string, fields []*input.Input) {
	fmt.Fprintf(code, "\n%sexport interface %s {\n", docComment("", doc), name)
	for _, in := range fields {
		// An enum stays a string, so that a value is written as it is in the other fronts.
		propType := map[input.Type]string{
			input.String: "string", input.Bool: "boolean", input.Integer: "number", input.Duration: "Duration", input.Enum: "string",
			input.List: "string[]", input.Map: "Record<string, string>", input.Any: "unknown[]",
			input.Object: typeName(in) + "Options", input.ObjectList: typeName(in) + "Options[]",
		}[in.Type]
		doc := propDoc(in)
		if in.Type == input.Enum {
			doc += " One of `" + strings.Join(in.ValueNames(), "`, `") + "`."
		}
		fmt.Fprintf(code, "%s  readonly %s?: %s;\n", docComment("  ", doc), in.Name, propType)
	}
	code.WriteString("}\n")
}

func docComment(indent, text string) string {
	const width = 130
	text = strings.ReplaceAll(text, "*/", `*\/`)
	if len(text) <= width {
		return indent + "/** " + text + " */\n"
	}
	comment, line := indent+"/**\n", ""
	for word := range strings.FieldsSeq(text) {
		if len(line+word) >= width {
			comment, line = comment+indent+" *"+line+"\n", ""
		}
		line += " " + word
	}
	return comment + indent + " *" + line + "\n" + indent + " */\n"
}

const inputsHead = `import type { MigrationOptions } from "./props.generated";

/** How a prop reaches the function. */
export interface Input {
  readonly prop: keyof MigrationOptions;
  /** The object that holds it among the function's settings. */
  readonly parent?: string;
  /** The one kind of run that takes it, unless both do. */
  readonly only?: "push" | "deploy";
  /** Set for a path whose content is bundled: the ending of a folder's files, or empty if it names one file. */
  readonly suffix?: string;
}

/** The props that are settings of the function. */
export const INPUTS: readonly Input[] = [
`

func inputsCode() string {
	var code strings.Builder
	code.WriteString(inputsHead)
	for _, in := range props(input.Top()) {
		if in.Type == input.Any {
			continue
		}
		fmt.Fprintf(&code, "  { prop: %q", in.Name)
		if in.Parent != nil {
			fmt.Fprintf(&code, ", parent: %q", in.Parent.Name)
		}
		if !in.HonouredBy(input.DeployEngine) {
			code.WriteString(`, only: "push"`)
		} else if !in.HonouredBy(input.PushEngine) {
			code.WriteString(`, only: "deploy"`)
		}
		if in.Content != nil {
			fmt.Fprintf(&code, ", suffix: %q", in.Content.Suffix)
		}
		code.WriteString(" },\n")
	}
	code.WriteString("];\n")
	return code.String()
}
