package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// object is the part of a Pulumi schema's resource, type or property that the page shows.
type object struct {
	Description, Type           string
	Ref                         string `json:"$ref"`
	Secret                      bool
	Items, AdditionalProperties *object
	InputProperties, Properties map[string]object
	Enum                        []struct{ Value, Description string }
}

func resourcePage(schema []byte) (string, error) {
	var spec struct{ Resources, Types map[string]object }
	if err := json.Unmarshal(schema, &spec); err != nil {
		return "", err
	}
	var page strings.Builder
	for token, resource := range spec.Resources {
		summary, _, _ := strings.Cut(resource.Description, "{{% examples %}}")
		fmt.Fprintf(&page, "# `%s`\n\n%s## Inputs\n\n%s\n## Outputs\n\n%s", token, summary, table(resource.InputProperties),
			table(resource.Properties))
	}
	for _, token := range slices.Sorted(maps.Keys(spec.Types)) {
		described := spec.Types[token]
		fmt.Fprintf(&page, "\n## %s\n\n", shortName(token))
		if len(described.Enum) == 0 {
			fmt.Fprintf(&page, "%s\n\n%s", described.Description, table(described.Properties))
			continue
		}
		page.WriteString("| Value | Meaning |\n|---|---|\n")
		for _, value := range described.Enum {
			fmt.Fprintf(&page, "| `%s` | %s |\n", value.Value, value.Description)
		}
	}
	return page.String(), nil
}

func table(properties map[string]object) string {
	text := "| Name | Type | Meaning |\n|---|---|---|\n"
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		text += fmt.Sprintf("| `%s` | %s | %s |\n", name, properties[name].spelling(), properties[name].Description)
	}
	return text
}

func (o object) spelling() string {
	switch {
	case o.Secret:
		return o.Type + ", secret"
	case o.Items != nil:
		return "list of " + o.Items.spelling()
	case o.AdditionalProperties != nil:
		return "map of " + o.AdditionalProperties.spelling()
	case strings.HasPrefix(o.Ref, "#/types/"):
		return fmt.Sprintf("[%s](#%s)", shortName(o.Ref), strings.ToLower(shortName(o.Ref)))
	case o.Ref != "":
		return "any"
	}
	return o.Type
}

func shortName(token string) string { return token[strings.LastIndex(token, ":")+1:] }
