package prismacli

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/process"
)

// run starts the CLI with no shell and no input, and tells onLine each line of standard output.
// It stays in the working folder, on which a wrapper script or `pnpm exec` depends.
func (e *Engine) run(ctx context.Context, url string, args []string, onLine func(string)) (*output, error) {
	return e.runWith(ctx, url, args, onLine, nil)
}

// runWith also copies standard output to unmasked, unless that is nil.
func (e *Engine) runWith(ctx context.Context, url string, args []string, onLine func(string), unmasked io.Writer) (*output, error) {
	out := &output{}
	var err error
	out.tail, err = process.Command{
		Words: slices.Concat(e.command, args), Dir: e.project.workDir, Env: e.project.environment(url), Mask: e.options.Mask,
		Stdout: func(line string) {
			onLine(line)
			out.stdout.read(line)
		},
		Stderr: out.stderr.read, Unmasked: unmasked,
	}.Run(ctx)
	return out, err
}

// environment is ours, with the URL under every name that is known for it. The last of a name wins.
func (p *project) environment(url string) []string {
	var env []string
	for _, name := range p.config.variables {
		env = append(env, name+"="+url)
	}
	env = append(env, os.Environ()...)
	for _, name := range append([]string{urlVariable, "DATABASE_URL"}, p.variables...) {
		env = append(env, name+"="+url)
	}
	return append(env, "NO_COLOR=1", "CHECKPOINT_DISABLE=1", "PRISMA_HIDE_UPDATE_MESSAGE=1",
		"PRISMA_DISABLE_TELEMETRY=1", "NO_UPDATE_NOTIFIER=1",
		// Without a terminal, npx installs a missing package unasked.
		"npm_config_yes=false", "npm_config_offline=true")
}
