package source

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/lazyregexp"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/textfile"
)

// forCommand is the source of the command engine: a checksum of each file under the path, which may be empty. Only the tool
// knows what the files mean, so none is parsed.
func forCommand(path string) (*Source, error) {
	source := newSource()
	if path == "" {
		return source, nil
	}
	files, err := checksums(path)
	if err != nil {
		return nil, blame(input.MigrationsPath,
			failure.New(failure.Permanent, "", "cannot read %s: %v", path, err).WithHint("Check %s.", input.MigrationsPath))
	}
	source.attached[input.MigrationsPath.Path()] = files
	return source, nil
}

func checksums(path string) ([]File, error) {
	names, err := textfile.Find(path, func(name string, isFolder bool) bool { return !generated(name, isFolder) })
	if err != nil {
		return nil, err
	}
	files := make([]File, len(names))
	for i, name := range names {
		// The name was found at or below the path.
		within, _ := filepath.Rel(path, name)
		files[i].Name = filepath.ToSlash(within)
		if files[i].Text, err = checksum(name); err != nil {
			return nil, err
		}
	}
	// Windows has another separator, which sorts differently.
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

// checksum is the same in every checkout: it leaves out a byte order mark, and how the lines end.
func checksum(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	reader, sum := bufio.NewReader(file), sha256.New()
	if start, _ := reader.Peek(3); string(start) == "\ufeff" {
		_, _ = reader.Discard(len(start))
	}
	for {
		line, goesOn, err := reader.ReadLine()
		if errors.Is(err, io.EOF) {
			return hex.EncodeToString(sum.Sum(nil)), nil
		} else if err != nil {
			return "", err
		}
		if sum.Write(line); !goesOn {
			sum.Write([]byte{'\n'})
		}
	}
}

var (
	generatedFolders = []string{"__pycache__", "node_modules", ".git", ".gradle", ".pulumi"}
	// generatedFile matches compilers' caches, editors' files, and a SQLite database with its journals.
	generatedFile = lazyregexp.New(`\.(pyc|tsbuildinfo|swp|DS_Store|(db|sqlite3?)(-wal|-shm|-journal)?)$|^\.#`)
	// buildFolders have common names, so each is left out only beside the project file of a build that writes it.
	buildFolders = map[string]*regexp.Regexp{
		"bin": dotnetProject(), "obj": dotnetProject(),
		"target": regexp.MustCompile(`^pom\.xml$`), "build": regexp.MustCompile(`^build\.gradle(\.kts)?$`),
	}
	dotnetProject = lazyregexp.New(`\.(cs|fs|vb)proj$`)
	// cacheMarker is a file by which a cache, or a Python environment, says what it is.
	cacheMarker = lazyregexp.New(`^(CACHEDIR\.TAG|pyvenv\.cfg)$`)
)

// generated reports what tools write by themselves. If that counted, each run would be a change that calls for another.
func generated(path string, isFolder bool) bool {
	name := filepath.Base(path)
	if !isFolder {
		return generatedFile().MatchString(name)
	}
	return slices.Contains(generatedFolders, name) || holds(path, cacheMarker()) ||
		buildFolders[name] != nil && holds(filepath.Dir(path), buildFolders[name])
}

// holds passes over an error, which the search itself then reports.
func holds(folder string, name *regexp.Regexp) bool {
	entries, _ := os.ReadDir(folder)
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return name.MatchString(entry.Name()) })
}
