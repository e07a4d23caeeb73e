package formats

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// MaxSize is the most bytes that a folder's scripts may hold together.
const MaxSize = 256 << 20

const folderHint = "Give the folder that holds a folder for each migration, with a migration.sql in it. That is usually prisma/migrations."

// scriptFile is a migration's file that has been found, but not yet read.
type scriptFile struct {
	name, path string
	size       int64
}

// readScripts adds up the sizes first, so that a folder that is too large is refused without reading it.
func readScripts(dir string, files []scriptFile) ([]history.Migration, error) {
	if len(files) == 0 {
		return nil, failure.New(failure.Permanent, "", "the folder %s holds no migration", dir).WithHint(folderHint)
	}
	room := int64(MaxSize)
	for _, file := range files {
		if room -= file.size; room < 0 {
			return nil, failure.New(failure.Permanent, "", "the migrations in %s are larger than the limit of %d MiB", dir, MaxSize>>20)
		}
	}
	migrations := make([]history.Migration, len(files))
	for i, file := range files {
		var err error
		if migrations[i], err = file.read(); err != nil {
			return nil, unreadable(err)
		}
	}
	return migrations, nil
}

func (f scriptFile) read() (history.Migration, error) {
	file, err := os.Open(f.path)
	if err != nil {
		return history.Migration{}, err
	}
	defer file.Close()
	return history.ReadMigration(f.name, file, int(f.size))
}

func unreadable(cause error) error {
	// A URL given in place of the path may hold a password.
	if path, ok := errors.AsType[*fs.PathError](cause); ok && strings.Contains(path.Path, "://") {
		cause = path.Err
	}
	return failure.New(failure.Permanent, "", "cannot read the migrations: %v", cause).WithHint(folderHint)
}
