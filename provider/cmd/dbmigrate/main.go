// Command dbmigrate plans and pushes a Prisma schema from a shell.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal stops the work on the server too. A second one ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}
