// Command demo runs examples/yaml against a throwaway PostgreSQL that is asleep at first.
// `make demo` runs it from the repository's root.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/e2e"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func main() {
	sleep := flag.Duration("sleep", 14*time.Second, "how long the database sleeps")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *sleep)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, sleep time.Duration) error {
	fmt.Println("== Starting a throwaway PostgreSQL")
	server, err := dbtest.StartPostgres(dbtest.Options{})
	if err != nil {
		return err
	}
	defer server.Stop()
	url := server.URL("postgres")
	proxy, err := dbtest.StartProxy(url)
	if err != nil {
		return err
	}
	defer proxy.Close()

	scratch, err := os.MkdirTemp("", "dbmigrate-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	workspace, err := prepare(ctx, scratch, proxy.URL)
	if err != nil {
		return err
	}

	fmt.Printf("== Running `pulumi up` on examples/yaml. The database refuses connections for the first %s\n\n", sleep)
	proxy.Sleep(dbtest.Refuse)
	defer time.AfterFunc(sleep, proxy.Wake).Stop()
	up := workspace.Command(ctx, "up", "--yes", "--skip-preview")
	up.Stdin, up.Stdout, up.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := up.Run(); err != nil {
		return fmt.Errorf("pulumi up: %w", err)
	}
	return showTables(ctx, url)
}

// prepare works on a copy of the example, so that the stack's settings stay out of the checkout.
func prepare(ctx context.Context, scratch, url string) (e2e.Workspace, error) {
	bin, err := filepath.Abs("bin")
	workspace := e2e.Workspace{Dir: filepath.Join(scratch, "project"), Home: scratch, Bin: bin}
	if err := errors.Join(err, workspace.LinkPlugins(), os.CopyFS(workspace.Dir, os.DirFS("examples/yaml"))); err != nil {
		return workspace, err
	}
	for _, args := range [][]string{{"stack", "init", e2e.Stack}, {"config", "set", "--secret", "databaseUrl"}} {
		cmd := workspace.Command(ctx, args...)
		cmd.Stdin = strings.NewReader(url)
		if output, err := cmd.CombinedOutput(); err != nil {
			return workspace, fmt.Errorf("pulumi %s: %w\n%s", args[0], err, output)
		}
	}
	return workspace, nil
}

func showTables(ctx context.Context, url string) error {
	tables, err := dbtest.Run(ctx, url, `
		SELECT table_name, string_agg(column_name || ' ' || udt_name, ', ' ORDER BY ordinal_position)
		FROM information_schema.columns WHERE table_schema = 'public' GROUP BY 1 ORDER BY 1`)
	if err != nil {
		return err
	}
	fmt.Println("\n== The tables now in the database")
	for _, table := range tables {
		fmt.Printf("%s (%s)\n", table[0], table[1])
	}
	return nil
}
