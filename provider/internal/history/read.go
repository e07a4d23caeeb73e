package history

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// MaxSize is the most bytes that a folder's scripts may hold together.
const MaxSize = 256 << 20

const folderHint = "Give the folder that holds a folder for each migration, with a migration.sql in it. That is usually prisma/migrations."

// Read loads a migrations folder, in the order of its names.
func Read(dir string) (*Folder, error) {
	files, err := listScripts(dir)
	if err != nil {
		return nil, err
	}
	folder := &Folder{Migrations: make([]Migration, len(files))}
	for i, file := range files {
		if folder.Migrations[i], err = file.read(); err != nil {
			return nil, unreadable(err)
		}
	}
	if folder.Provider, err = readProvider(filepath.Join(dir, "migration_lock.toml")); err != nil {
		return nil, err
	}
	return folder, nil
}

type scriptFile struct {
	name, path string
	size       int
}

func (f scriptFile) read() (Migration, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return Migration{}, err
	}
	defer file.Close()
	return readMigration(f.name, file, f.size)
}

// listScripts reads no file, so a folder that is too large is refused at once.
func listScripts(dir string) (files []scriptFile, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, unreadable(err)
	}
	// Prisma sorts with JavaScript's localeCompare, which puts 1_a before 10_b.
	order := collate.New(language.Und)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return order.CompareString(a.Name(), b.Name()) })
	room := int64(MaxSize)
	for _, entry := range entries {
		// Stat follows links.
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, unreadable(err)
		}
		if !info.IsDir() {
			continue
		}
		path := filepath.Join(dir, entry.Name(), "migration.sql")
		switch info, err = os.Stat(path); {
		case errors.Is(err, fs.ErrNotExist) && strings.HasPrefix(entry.Name(), "."):
			continue
		case errors.Is(err, fs.ErrNotExist), err == nil && !info.Mode().IsRegular():
			return nil, failure.New(failure.Permanent, "P3015", "there is no migration file at %s", path).
				WithHint("Restore the file, or delete its folder. " + folderHint)
		case err != nil:
			return nil, unreadable(err)
		}
		if room -= info.Size(); room < 0 {
			return nil, failure.New(failure.Permanent, "", "the migrations in %s are larger than the limit of %d MiB", dir, MaxSize>>20)
		}
		files = append(files, scriptFile{name: entry.Name(), path: path, size: int(info.Size())})
	}
	if len(files) == 0 {
		return nil, failure.New(failure.Permanent, "", "the folder %s holds no migration", dir).WithHint(folderHint)
	}
	return files, nil
}

func readProvider(path string) (psl.Provider, error) {
	var lock struct{ Provider psl.Provider }
	if _, err := toml.DecodeFile(path, &lock); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", failure.New(failure.Permanent, "", "cannot read %s: %v", path, err).WithHint(`It needs only a line such as: provider = "postgresql"`)
	}
	switch lock.Provider {
	case "postgres":
		return psl.PostgreSQL, nil
	case "mssql":
		return psl.SQLServer, nil
	}
	return lock.Provider, nil
}

func unreadable(cause error) error {
	// A URL given in place of the path may hold a password.
	if path, ok := errors.AsType[*fs.PathError](cause); ok && strings.Contains(path.Path, "://") {
		cause = path.Err
	}
	return failure.New(failure.Permanent, "", "cannot read the migrations: %v", cause).WithHint(folderHint)
}
