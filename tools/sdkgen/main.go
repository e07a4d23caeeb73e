// Command sdkgen writes the SDKs with Pulumi's own generators. `pulumi package gen-sdk` calls the
// same ones, but only through each language's host.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi-java/pkg/codegen/java"
	golang "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

// tool is named at the top of each generated file.
const tool = "make generate"

type files = map[string][]byte

// generators are keyed by the folder that each one owns, within the SDKs' folder.
var generators = map[string]func(*schema.Package) (files, error){
	"nodejs": func(p *schema.Package) (files, error) {
		return nodejs.GeneratePackage(tool, p, nil, nil, false, nil)
	},
	"python": func(p *schema.Package) (files, error) { return python.GeneratePackage(tool, p, nil, nil) },
	"dotnet": generateDotnet,
	"java": func(p *schema.Package) (files, error) {
		build, err := maven(p)
		if err != nil {
			return nil, err
		}
		return java.GeneratePackage(tool, p, build, nil, false, false)
	},
	// The module's go.mod and go.sum stand one folder up, and stay.
	"go/dbmigrate": func(p *schema.Package) (files, error) {
		generated, err := golang.GeneratePackage(tool, p, nil)
		moved := files{}
		for name, content := range generated {
			moved[filepath.Join("..", name)] = content
		}
		return moved, err
	},
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: sdkgen SCHEMA FOLDER")
	}
	for folder := range generators {
		if err := generate(os.Args[1], os.Args[2], folder); err != nil {
			log.Fatal(fmt.Errorf("%s: %w", folder, err))
		}
	}
}

// generate reads the schema afresh, since a generator changes the package that it is given.
func generate(schemaFile, root, folder string) error {
	text, err := os.ReadFile(schemaFile)
	if err != nil {
		return err
	}
	var spec schema.PackageSpec
	if err := json.Unmarshal(text, &spec); err != nil {
		return err
	}
	pkg, err := schema.ImportSpec(spec, nil, schema.ValidationOptions{})
	if err != nil {
		return err
	}
	generated, err := generators[folder](pkg)
	if err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(root, folder)); err != nil {
		return err
	}
	for name, content := range generated {
		path := filepath.Join(root, folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
