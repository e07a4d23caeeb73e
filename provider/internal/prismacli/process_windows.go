package prismacli

import (
	"os/exec"
	"path/filepath"
	"strconv"
)

// installedCLI passes over .bin/prisma.cmd, which needs a shell.
func installedCLI(modules string) []string {
	return []string{"node", filepath.Join(modules, "prisma", "build", "index.js")}
}

// runTree runs cmd, and ends its descendants with it. Prisma's engine is a child process, and would
// go on migrating without its parent.
func runTree(cmd *exec.Cmd) error {
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd.Run()
}
