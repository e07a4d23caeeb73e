// Command generate writes schema.json and the reference pages. It runs from the repository's root.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider"
)

const notice = "<!-- Written by `make generate`. -->\n\n"

func main() {
	if err := generate(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context) error {
	schema, err := provider.Schema(ctx)
	if err != nil {
		return err
	}
	resource, err := resourcePage(schema)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile("schema.json", schema, 0o644),
		os.WriteFile("docs/reference/resource.md", []byte(notice+resource), 0o644),
		os.WriteFile("docs/reference/flags.md", []byte(notice+flagsPage()), 0o644),
	)
}
