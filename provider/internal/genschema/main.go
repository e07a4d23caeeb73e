// Command genschema writes the Pulumi package's schema to the file that its argument names.
package main

import (
	"context"
	"log"
	"os"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: genschema FILE")
	}
	schema, err := provider.Schema(context.Background())
	if err == nil {
		err = os.WriteFile(os.Args[1], schema, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
