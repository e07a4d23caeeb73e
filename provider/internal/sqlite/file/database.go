// Package file reaches a SQLite database in a file, through a driver that needs no cgo.
package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Database is one file, which need not exist yet.
type Database struct {
	path string
	// Patience is how long a statement waits for another connection's lock before the file counts as busy.
	Patience time.Duration
}

// New does no I/O.
func New(path string) *Database { return &Database{path: path, Patience: time.Second} }

// Connect never creates the file, and leaves its journal mode alone.
func (d *Database) Connect(ctx context.Context) (session.Session, error) {
	switch info, err := os.Stat(d.path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, failure.New(failure.Permanent, failure.CodeNoDatabase, "the database file %s does not exist", d.path)
	case err != nil:
		return nil, failure.New(failure.Permanent, "", "cannot open the database file: %v", err).WithHint(accessHint)
	case !info.Mode().IsRegular():
		return nil, failure.New(failure.Permanent, "", "%s is not a file", d.path).WithHint(pathHint)
	}
	absolute, err := filepath.Abs(d.path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"), RawQuery: "mode=rw"}
	// The count finds a file that is no database.
	return open(ctx, d.path, uri.String(), fmt.Sprint("PRAGMA busy_timeout = ", d.Patience.Milliseconds()),
		"SELECT count(*) FROM sqlite_schema")
}

// ConnectToServer opens an empty database in memory, as there is no server.
func (d *Database) ConnectToServer(ctx context.Context) (session.Session, error) {
	return open(ctx, d.path, memory)
}

// Create makes the file and its folders, and reports false if someone else did first. An empty file is an empty database.
func (d *Database) Create(context.Context, session.Session) (bool, error) {
	var created *os.File
	err := os.MkdirAll(filepath.Dir(d.path), 0o755)
	if err == nil {
		created, err = os.OpenFile(d.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if errors.Is(err, fs.ErrExist) {
			return false, nil
		}
	}
	if err != nil {
		return false, failure.New(failure.Permanent, "", "cannot create the database file %s: %v", d.path, err).WithHint(accessHint)
	}
	return true, created.Close()
}

// Probe is always true: a file is never asleep.
func (*Database) Probe(context.Context) bool { return true }

// ProbeWrite reports whether the file's write lock is to be had.
func (d *Database) ProbeWrite(ctx context.Context) bool {
	db, err := d.Connect(ctx)
	if err != nil {
		return false
	}
	defer db.Close(ctx)
	return db.Exec(ctx, "BEGIN IMMEDIATE") == nil
}
