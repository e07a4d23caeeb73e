// Package e2e runs the provider under the real Pulumi CLI, for the end-to-end tests and the demo.
package e2e

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/version"
)

// Stack is the name of a workspace's one stack.
const Stack = "dev"

// Workspace is a Pulumi project with a backend of its own. It needs no account or network, and
// leaves the user's own Pulumi settings and stacks alone.
type Workspace struct {
	// Dir holds Pulumi.yaml.
	Dir string
	// Home holds the state, the plugins and Pulumi's own files.
	Home string
	// Bin is the folder of the CLI, the YAML host and the provider.
	Bin string
	// Env is added to the environment.
	Env []string
}

// LinkPlugins installs the provider and the YAML host. Found on PATH, each use would be a warning.
func (w Workspace) LinkPlugins() error {
	return errors.Join(w.Link("resource", "dbmigrate"), w.Link("language", "yaml"))
}

// Link installs one plugin from Bin. Only the provider's version is ever asked for.
func (w Workspace) Link(kind, name string) error {
	folder, program := filepath.Join(w.Home, "plugins", kind+"-"+name+"-v"+version.Version), "pulumi-"+kind+"-"+name
	return errors.Join(os.MkdirAll(folder, 0o755), os.Symlink(filepath.Join(w.Bin, program), filepath.Join(folder, program)))
}

// Command prepares a run of the CLI. When ctx ends, the CLI gets Ctrl-C.
func (w Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	return w.Program(ctx, filepath.Join(w.Bin, "pulumi"), args...)
}

// Program prepares a run of any program in the project's folder, with the workspace's environment.
func (w Workspace) Program(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Dir = w.Dir
	cmd.Env = slices.Concat(
		slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PULUMI_") }),
		[]string{
			"PULUMI_HOME=" + w.Home,
			"PULUMI_BACKEND_URL=file://" + w.Home,
			"PULUMI_CONFIG_PASSPHRASE=throwaway",
			"PULUMI_STACK=" + Stack,
			"PULUMI_SKIP_UPDATE_CHECK=true",
			"PULUMI_IGNORE_AMBIENT_PLUGINS=true",
			"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
		},
		w.Env,
	)
	return cmd
}
