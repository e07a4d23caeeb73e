package psl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/textfile"
)

// maxSearched is the most folder entries that Unread looks at, nearest first. A schema may lie at the top of a whole disk.
const maxSearched = 20_000

// Declaration is a model or an enum, by its database name. Namespace is empty without @@schema.
type Declaration struct {
	File      string `json:"file"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Enum      bool   `json:"enum,omitempty"`
}

// Unread lists the models and enums that other .prisma files below a folder declare, and that the files which were read do not.
// That reveals a path which names only part of a schema. A file with a datasource is another schema, and so is the subfolder
// that holds one.
func Unread(folder string, read []File) []Declaration {
	var unread []Declaration
	others := fragments(folder, read)
	if len(others) == 0 {
		return nil
	}
	known := map[Declaration]bool{}
	for i, file := range slices.Concat(read, others) {
		for _, declared := range declarations(file) {
			if !known[declared] && i >= len(read) {
				unread = append(unread, Declaration{file.Name, declared.Namespace, declared.Name, declared.Enum})
			}
			known[declared] = true
		}
	}
	return unread
}

func fragments(root string, read []File) (found []File) {
	own := map[string]bool{}
	for _, file := range read {
		own[filepath.Clean(file.Name)] = true
	}
	room, searched := MaxSize, 0
	for queue := []string{root}; len(queue) > 0 && searched < maxSearched; queue = queue[1:] {
		// What cannot be read here is no reason to fail a push of the files that were named.
		entries, _ := os.ReadDir(queue[0])
		var files []File
		var below []string
		foreign := false
		for _, entry := range entries {
			searched++
			name := filepath.Join(queue[0], entry.Name())
			switch info, err := os.Stat(name); {
			case err != nil, own[name], entry.Name() == "node_modules", strings.HasPrefix(entry.Name(), "."):
			case info.IsDir():
				below = append(below, name)
			case entry.Name() == "package.json":
				foreign = true
			case info.Mode().IsRegular() && filepath.Ext(name) == ".prisma":
				text, _ := textfile.Read(name, room)
				if room -= len(text); HasDatasource(File{Text: text}) {
					foreign = true
				} else {
					files = append(files, File{Name: name, Text: text})
				}
			}
		}
		if !foreign || queue[0] == root {
			found, queue = append(found, files...), append(queue, below...)
		}
	}
	return found
}

// HasDatasource reports whether any of the files has a datasource block. They need not be valid.
func HasDatasource(file File) bool {
	src := newSource(file, 0)
	newParser(src, &problems{}, keepNone).blocks()
	return len(src.datasources) > 0
}

// declarations lists a text's models and enums, and leaves their File empty. The text need not be valid.
func declarations(file File) (found []Declaration) {
	p := newParser(newSource(file, 0), &problems{}, func(keyword string) bool { return keyword == "model" || keyword == "enum" })
	p.stops = true
	for _, b := range p.blocks() {
		declared := Declaration{Name: b.name, Enum: b.keyword == "enum"}
		for _, c := range b.attributes {
			if c.name == "map" && len(c.arguments) == 1 {
				declared.Name = c.arguments[0].value.text
			} else if c.name == "schema" && len(c.arguments) == 1 {
				declared.Namespace = c.arguments[0].value.text
			}
		}
		found = append(found, declared)
	}
	return found
}
