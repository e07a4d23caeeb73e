// Package e2e runs the provider under the real Pulumi CLI, for the end-to-end tests and the demo.
package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Workspace is a Pulumi project with a backend of its own. It needs no account or network, and
// leaves the user's own Pulumi settings and stacks alone.
type Workspace struct {
	// Dir holds Pulumi.yaml.
	Dir string
	// Home holds the state and Pulumi's own files.
	Home string
	// Path lists the folders of the plugin and the language hosts. The last one has the CLI.
	Path []string
}

// Command prepares a run of the CLI. When ctx ends, the CLI gets Ctrl-C.
func (w Workspace) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(w.Path[len(w.Path)-1], "pulumi"), args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.Dir = w.Dir
	cmd.Env = append(
		slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PULUMI_") }),
		"PATH="+strings.Join(slices.Concat(w.Path, []string{os.Getenv("PATH")}), string(os.PathListSeparator)),
		"PULUMI_HOME="+w.Home,
		"PULUMI_BACKEND_URL=file://"+w.Home,
		"PULUMI_CONFIG_PASSPHRASE=throwaway",
		"PULUMI_STACK="+Stack,
		"PULUMI_SKIP_UPDATE_CHECK=true",
		"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true",
	)
	return cmd
}

// Stack is the name of a workspace's one stack.
const Stack = "dev"
