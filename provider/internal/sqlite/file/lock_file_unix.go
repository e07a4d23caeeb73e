//go:build unix

package file

import (
	"errors"
	"os"
	"syscall"
)

// lockFile makes a file, locks it without waiting, and removes it on release.
func lockFile(path string) (release func(), locked bool, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o644)
	if err != nil {
		return nil, false, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil && stillAt(path, file) {
		return func() {
			// A file that stays is only untidy.
			_ = os.Remove(path)
			_ = file.Close()
		}, true, nil
	}
	_ = file.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = nil
	}
	return nil, false, err
}

// stillAt is false if the last holder removed the file between our opening it and locking it.
func stillAt(path string, file *os.File) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(opened, named)
}
