// Package prisma8test gives tests the real Prisma 8 CLI, from tools/prisma8. Each call of it takes a second or more.
package prisma8test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// Config is the prisma.config.ts that a project starts with.
const Config = `import { definePrismaConfig } from "prisma/config";
import { defineConfig } from "@prisma/orm-postgres/config";

export default definePrismaConfig({
  orm: defineConfig({ contract: "./contract.prisma", db: { connection: process.env["DATABASE_URL"] } }),
});
`

// Quiet is the environment that turns off telemetry and update checks.
var Quiet = []string{"CHECKPOINT_DISABLE=1", "DO_NOT_TRACK=1", "PRISMA_DISABLE_TELEMETRY=1", "NO_UPDATE_NOTIFIER=1"}

// Project is a temporary folder in which Prisma 8 is installed. Its schema is contract.prisma, from which "contract emit"
// writes contract.json, and its migrations are in migrations.
type Project struct {
	Dir string
	// Command starts the CLI. It is to be run in Dir, with Quiet.
	Command []string
	t       testing.TB
}

// New makes a project that has a config and no schema yet.
func New(t testing.TB) *Project {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	modules := filepath.Join(filepath.Dir(source), "..", "..", "..", "..", "tools", "prisma8", "node_modules")
	// Looking at it also tells go test's cache that results depend on this file.
	if _, err := os.Stat(filepath.Join(modules, ".package-lock.json")); err != nil {
		dbtest.Missing(t, "the Prisma 8 CLI is not installed; run `make prisma8`: "+err.Error())
	}
	p := &Project{t: t, Dir: t.TempDir()}
	p.Command = []string{filepath.Join(modules, "node", "bin", "node"), filepath.Join(modules, "prisma", "dist", "prisma.js")}
	require.NoError(t, os.Symlink(modules, filepath.Join(p.Dir, "node_modules")))
	p.Write("package.json", `{"type": "module", "dependencies": {"@prisma/orm-postgres": "*", "prisma": "*"}}`)
	p.Write("prisma.config.ts", Config)
	return p
}

// Path is where a file of the project is.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Write makes or replaces a file.
func (p *Project) Write(name, text string) {
	p.t.Helper()
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o700))
	require.NoError(p.t, os.WriteFile(p.Path(name), []byte(text), 0o600))
}

// Try runs the CLI, and returns its exit code and all that it printed. The database's URL may be empty.
func (p *Project) Try(url string, args ...string) (exit int, output string) {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), p.Command[0], append(p.Command[1:], args...)...)
	cmd.Dir, cmd.Env = p.Dir, append(append(os.Environ(), Quiet...), "DATABASE_URL="+url, "CI=true")
	printed, err := cmd.CombinedOutput()
	require.NotNil(p.t, cmd.ProcessState, err)
	return cmd.ProcessState.ExitCode(), string(printed)
}

// Run is Try for a command that must succeed.
func (p *Project) Run(url string, args ...string) string {
	p.t.Helper()
	exit, output := p.Try(url, args...)
	require.Zero(p.t, exit, output)
	return output
}
