// Command pulumi-resource-dbmigrate is the plugin that the Pulumi CLI starts.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider"
)

func main() {
	if err := provider.Serve(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
