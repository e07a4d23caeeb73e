package main

import (
	"bytes"
	_ "embed"
	"text/template"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

//go:embed pom.xml.tmpl
var pom string

// maven returns the Java SDK's build, with the two resources that the generator's Gradle build would write.
func maven(p *schema.Package) (files, error) {
	var text bytes.Buffer
	err := template.Must(template.New("pom").Parse(pom)).Execute(&text, p)
	resources := "src/main/resources/com/pulumi/" + p.Name + "/"
	return files{
		"pom.xml":                 text.Bytes(),
		resources + "version.txt": []byte(p.Version.String()),
		resources + "plugin.json": []byte(`{"resource": true, "name": "` + p.Name + `", "version": "` + p.Version.String() + "\"}\n"),
	}, err
}
