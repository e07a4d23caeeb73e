package dbtest

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Restart says how a server goes down and comes back.
type Restart struct {
	// Crash stops it with no checkpoint. Unless its settings have synchronous_commit=on, that loses commits.
	Crash bool
	// Standby brings it back read-only, until SELECT pg_promote().
	Standby bool
}

// Restart ends the server and every session, and returns once it answers again on the same port.
func (s *Server) Restart(how Restart) error {
	pidFile, err := os.ReadFile(filepath.Join(s.Dir, "data", "postmaster.pid"))
	if err != nil {
		return err
	}
	line, _, _ := strings.Cut(string(pidFile), "\n")
	pid, err := strconv.Atoi(line)
	if err != nil {
		return err
	}
	signal := syscall.SIGINT
	if how.Crash {
		signal = syscall.SIGQUIT
	}
	if err := errors.Join(s.write(keepData, ""), syscall.Kill(pid, signal)); err != nil {
		return err
	}
	<-s.exited
	err = os.Remove(filepath.Join(s.Dir, keepData))
	if how.Standby {
		err = errors.Join(err, s.write(filepath.Join("data", "standby.signal"), ""))
	}
	return errors.Join(err, s.launch())
}
