package psl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// MaxSize is the most bytes that a schema's files may hold together.
const MaxSize = 32 << 20

func tooLarge() error {
	return invalid("the schema is larger than the limit of %d MiB", MaxSize>>20)
}

// Read loads a schema file, or every *.prisma file below a folder, in sorted order.
func Read(path string) ([]File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, unreadable(err)
	}
	names := []string{path}
	if info.IsDir() {
		if names, err = schemaFiles(path, []fs.FileInfo{info}); err != nil {
			return nil, unreadable(err)
		}
	}
	if len(names) == 0 {
		return nil, invalid("the folder %s holds no .prisma file", path)
	}
	slices.Sort(names)

	files := make([]File, len(names))
	room := MaxSize
	for i, name := range names {
		content, err := readAtMost(name, room+1)
		if err != nil {
			return nil, unreadable(err)
		}
		if room -= len(content); room < 0 {
			return nil, tooLarge()
		}
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
		if err != nil {
			return nil, unreadable(err)
		}
		files[i] = File{Name: name, Text: string(text)}
	}
	return files, nil
}

// schemaFiles follows links, since a file that is passed over would have its tables dropped.
func schemaFiles(folder string, parents []fs.FileInfo) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		info, err := os.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist) && filepath.Ext(name) != ".prisma":
			// A dangling link to something else.
		case err != nil:
			return nil, err
		case info.Mode().IsRegular() && filepath.Ext(name) == ".prisma":
			names = append(names, name)
		case info.IsDir() && !slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
			below, err := schemaFiles(name, append(parents, info))
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		}
	}
	return names, nil
}

func readAtMost(name string, limit int) ([]byte, error) {
	file, err := os.Open(name) //nolint:gosec // The user names the schema.
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}

func unreadable(cause error) error {
	err := failure.New(failure.Permanent, "", "cannot read the schema: %s", hideCredentials(cause.Error()))
	err.Cause = cause
	return err.WithHint("Give the path of a .prisma file, or of a folder that holds some.")
}
