package file

import (
	"errors"
	"path/filepath"
)

// lockSuffix names the lock's file beside the database's, as SQLite names its journal.
const lockSuffix = "-dbmigrate"

// tryLockFile locks a file of its own. SQLite's lock ends with a transaction, and VACUUM cannot be in one. The database's
// file will not do either, since closing any handle of it would drop the locks that SQLite holds in this process.
// The system frees the lock of a process that dies, so a file that is left behind stops no one.
func (c *connection) tryLockFile() (release func(), locked bool, err error) {
	path, err := filepath.EvalSymlinks(c.path)
	if err == nil {
		release, locked, err = lockFile(path + lockSuffix)
	}
	if err != nil {
		// A deploy that has nothing to do needs no right to write to the folder.
		return nil, false, errors.Join(errors.ErrUnsupported, err)
	}
	return release, locked, nil
}
