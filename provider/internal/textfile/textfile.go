// Package textfile finds and reads the text files that a user's path names.
package textfile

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
)

// Find returns the path itself if it is a file's, or else the sorted paths of the wanted files in the wanted folders below it.
func Find(path string, wanted func(name string, isFolder bool) bool) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	names, err := find(path, wanted, []fs.FileInfo{info})
	slices.Sort(names)
	return names, err
}

// find follows symbolic links, since the tables of a schema file that was skipped would be dropped.
func find(folder string, wanted func(string, bool) bool, parents []fs.FileInfo) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		info, err := os.Stat(name)
		switch {
		case errors.Is(err, fs.ErrNotExist) && !wanted(name, false):
			// This is a broken link whose name is not that of a wanted file.
		case err != nil:
			return nil, err
		case !wanted(name, info.IsDir()):
		case info.Mode().IsRegular():
			names = append(names, name)
		case info.IsDir() && !slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }):
			below, err := find(name, wanted, append(parents, info))
			if err != nil {
				return nil, err
			}
			names = append(names, below...)
		}
	}
	return names, nil
}

// Read returns at most limit bytes of UTF-8. The file may be UTF-8, or UTF-16 with a byte order mark.
func Read(name string, limit int) (string, error) {
	file, err := os.Open(name)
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

// WithLineFeeds ends each line with LF, in place of CRLF or CR.
func WithLineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// HasExtension goes by the letters and not by their case, since Windows saves the same kind of file as a.sql and as A.SQL.
func HasExtension(name, extension string) bool {
	return strings.EqualFold(filepath.Ext(name), extension)
}
