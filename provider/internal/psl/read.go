package psl

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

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
		text, err := readText(name, room+1)
		if err != nil {
			return nil, unreadable(err)
		}
		if room -= len(text); room < 0 {
			return nil, tooLarge()
		}
		files[i] = File{Name: name, Text: text}
	}
	return files, nil
}

// schemaFiles follows symbolic links, since the tables of a file that was skipped would be dropped.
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
			// This is a broken link whose name is not a schema file's.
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

// readText returns at most limit bytes of UTF-8. The file may be UTF-8, or UTF-16 with a byte order mark.
func readText(name string, limit int) (string, error) {
	file, err := os.Open(name) //nolint:gosec // The user names the schema.
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), int64(limit))))
	}
	_, err = io.Copy(&text, io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)))
	return text.String(), err
}

func unreadable(cause error) error {
	err := failure.New(failure.Permanent, "", "cannot read the schema: %s", hideCredentials(cause.Error()))
	err.Cause = cause
	return err.WithHint("Give the path of a .prisma file, or of a folder that holds some.")
}
