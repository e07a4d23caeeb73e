package formats

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the most bytes that a folder's scripts may hold together.
const MaxSize = 256 << 20

const (
	folderHint = "Give the folder that holds the migrations of Prisma, Drizzle, Flyway, golang-migrate, goose or dbmate, " +
		"such as prisma/migrations."
	// The search ends at these limits, since the path may be that of a whole disk, or have a loop of links.
	maxDepth = 16
	maxFiles = 200_000
)

// listing is the files in and below a folder, without the hidden ones. Each is read at most once, for all the formats that ask.
type listing struct {
	dir string
	// names are relative, with slashes, and sorted.
	names []string
	read  map[string]string
	room  int64
	// err is the first failure to read a file.
	err error
}

func list(dir string) (*listing, error) {
	files := &listing{dir: dir, read: map[string]string{}, room: MaxSize}
	err := files.search("", maxDepth)
	slices.Sort(files.names)
	return files, err
}

func (l *listing) search(folder string, depth int) error {
	entries, err := os.ReadDir(filepath.Join(l.dir, folder))
	if err != nil {
		return unreadable(err)
	}
	for _, entry := range entries {
		name, kind := path.Join(folder, entry.Name()), entry.Type()
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" {
			continue
		}
		if kind&fs.ModeSymlink != 0 {
			// A link that leads nowhere counts as a file, so that reading it says so.
			if info, err := os.Stat(l.path(name)); err == nil {
				kind = info.Mode()
			}
		}
		switch {
		case len(l.names) > maxFiles:
			return failure.New(failure.Permanent, "", "%s holds over %d files", l.dir, maxFiles).WithHint(folderHint)
		case !kind.IsDir():
			l.names = append(l.names, name)
		case depth > 0:
			if err := l.search(name, depth-1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *listing) path(name string) string { return filepath.Join(l.dir, filepath.FromSlash(name)) }

func (l *listing) has(name string) bool {
	_, found := slices.BinarySearch(l.names, name)
	return found
}

func (l *listing) matching(pattern *regexp.Regexp) (names []string) {
	for _, name := range l.names {
		if pattern.MatchString(name) {
			names = append(names, name)
		}
	}
	return names
}

// bytes returns a file as it is stored. After a failure it returns nothing, and err is set.
func (l *listing) bytes(name string) string {
	content, known := l.read[name]
	if known || l.err != nil {
		return content
	}
	content, l.err = l.readWhole(name)
	l.read[name] = content
	return content
}

func (l *listing) readWhole(name string) (string, error) {
	// Opening a named pipe would otherwise wait for a writer.
	file, err := os.OpenFile(l.path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", unreadable(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", unreadable(err)
	}
	if l.room -= info.Size(); l.room < 0 {
		return "", tooLarge(l.dir)
	}
	var content strings.Builder
	content.Grow(int(info.Size()))
	if _, err = io.CopyBuffer(&content, io.LimitReader(file, info.Size()), make([]byte, min(info.Size()+1, 32<<10))); err != nil {
		return "", unreadable(err)
	}
	return content.String(), nil
}

// text is bytes as UTF-8 with no byte order mark.
func (l *listing) text(name string) string {
	text, _, _ := transform.String(unicode.BOMOverride(transform.Nop), l.bytes(name)) // Bad UTF-16 becomes U+FFFD.
	return text
}

// script reads a whole file as a migration, for a history that has no SHA-256 of it.
func (l *listing) script(file string) history.Migration {
	defer l.forget(file)
	return history.NewScript(file, l.text(file))
}

// migration reads a whole file as a migration, with its checksums.
func (l *listing) migration(name, file string) history.Migration {
	defer l.forget(file)
	return history.NewMigration(name, l.bytes(file))
}

// forget frees a file, and marks it as one that the format has used.
func (l *listing) forget(names ...string) {
	for _, name := range names {
		l.read[name] = used
	}
}

const used = "\x00used"

// unread lists the SQL files that no migration was made from.
func (l *listing) unread() (names []string) {
	for _, name := range l.names {
		if l.read[name] != used && strings.Contains(strings.ToLower(path.Base(name)), ".sql") {
			names = append(names, name)
		}
	}
	return names
}

// folder ends the reading.
func (l *listing) folder(migrations []history.Migration, why string) (*history.Folder, error) {
	return &history.Folder{Migrations: migrations, Notices: l.notices(why)}, l.err
}

// notices tell of the SQL files that are left. why completes "is not run, since ...".
func (l *listing) notices(why string) []string {
	return sqltext.Each(l.unread(), func(name string) string { return fmt.Sprintf("The file %s is not run, since %s.", name, why) })
}

func tooLarge(dir string) error {
	return failure.New(failure.Permanent, "", "the migrations in %s are larger than the limit of %d MiB", dir, MaxSize>>20)
}

func unreadable(cause error) error {
	// A URL given in place of the path may hold a password.
	if path, ok := errors.AsType[*fs.PathError](cause); ok && strings.Contains(path.Path, ":/") {
		cause = path.Err
	}
	return failure.New(failure.Permanent, "", "cannot read the migrations: %v", cause).WithHint(folderHint)
}
