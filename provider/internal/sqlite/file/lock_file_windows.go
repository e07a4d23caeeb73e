package file

import (
	"errors"
	"syscall"
)

// Package syscall lacks these two.
const (
	deleteOnClose    = 0x04000000
	sharingViolation = syscall.Errno(32)
)

// lockFile makes a file that no one else may open, and that goes when it is closed.
func lockFile(path string) (release func(), locked bool, err error) {
	name, err := syscall.UTF16PtrFromString(path)
	if err != nil {
		return nil, false, err
	}
	handle, err := syscall.CreateFile(name, syscall.GENERIC_READ|syscall.GENERIC_WRITE, 0, nil, syscall.OPEN_ALWAYS, deleteOnClose, 0)
	if errors.Is(err, sharingViolation) {
		return nil, false, nil
	}
	return func() { _ = syscall.CloseHandle(handle) }, err == nil, err
}
