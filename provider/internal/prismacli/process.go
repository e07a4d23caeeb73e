package prismacli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"time"
)

// pipeGrace is how long a process that the CLI left behind may hold its output open.
const pipeGrace = time.Second

// run starts the CLI with no shell and no input, and tells onLine each line of standard output.
// It stays in the working folder, on which a wrapper script or `pnpm exec` depends.
func (e *Engine) run(ctx context.Context, url string, args []string, onLine func(string)) (*output, error) {
	out := &output{stdout: stream{onLine: onLine}}
	cmd := exec.CommandContext(ctx, e.command[0], slices.Concat(e.command[1:], args)...)
	cmd.Dir, cmd.Env = e.project.workDir, e.project.environment(url)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &out.stdout, &out.stderr, pipeGrace
	err := runTree(cmd)
	out.stdout.endLine()
	out.stderr.endLine()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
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
		// Without a terminal, npx installs a missing package unasked.
		"npm_config_yes=false", "npm_config_offline=true")
}
