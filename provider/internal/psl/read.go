package psl

import (
	"path/filepath"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/textfile"
)

// Read loads a schema file, or every *.prisma file below a folder, in sorted order.
func Read(path string) ([]File, error) {
	names, err := textfile.Find(path, func(name string, isFolder bool) bool { return isFolder || filepath.Ext(name) == ".prisma" })
	if err != nil {
		return nil, unreadable(err)
	}
	if len(names) == 0 {
		return nil, invalid("the folder %s holds no .prisma file", path)
	}

	files := make([]File, len(names))
	room := MaxSize
	for i, name := range names {
		text, err := textfile.Read(name, room+1)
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

func unreadable(cause error) error {
	err := failure.New(failure.Permanent, "", "cannot read the schema: %s", hideCredentials(cause.Error()))
	err.Cause = cause
	return err.WithHint("Give the path of a .prisma file, or of a folder that holds some.")
}
