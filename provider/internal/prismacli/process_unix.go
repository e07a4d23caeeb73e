//go:build unix

package prismacli

import (
	"os/exec"
	"path/filepath"
	"syscall"
)

func installedCLI(modules string) []string { return []string{filepath.Join(modules, ".bin", "prisma")} }

// runTree runs cmd in a session of its own, which has no terminal to prompt on, and ends all of it.
// Prisma's engine is a child process, and would go on migrating without its parent.
func runTree(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	kill := func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.Cancel = func() error { kill(); return nil }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer kill()
	return cmd.Wait()
}
