package source

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/textfile"
)

// maxFilesSize bounds the files of one input.
const maxFilesSize = 32 << 20

// File is one of those that a path input names. It is the same in every checkout: its name is the one within the path, with
// slashes, and its text has no byte order mark and ends its lines with line feeds.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Files returns what an input with Content names, sorted by name. The schema and the migrations have fields of their own, since
// their hashes and stored forms are fixed by what was released.
func (s *Source) Files(in *input.Input) []File { return s.attached[in.Path()] }

// Detach forgets the files of an input.
func (s *Source) Detach(in *input.Input) { delete(s.attached, in.Path()) }

func (s *Source) attachAll(given settings.Settings) error {
	for _, in := range input.Top() {
		if in.Content != nil && !slices.Contains(settings.Sources, in) && given.Has(in) {
			if err := s.attach(in, given.Path(in)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Source) attach(in *input.Input, path string) error {
	files, err := readFiles(path, in.Content.Suffix)
	if err != nil {
		return blame(in, failure.New(failure.Permanent, "", "cannot read %s: %v", path, err).WithHint("Check %s.", in))
	}
	s.attached[in.Path()] = files
	if !in.Content.Stored {
		s.unstored = append(s.unstored, in.Path())
	}
	return nil
}

type inputError struct {
	error
	input *input.Input
}

// blame marks an error, which may be nil, as being about an input.
func blame(in *input.Input, err error) error {
	if err == nil {
		return nil
	}
	blamed := *failure.From(err)
	blamed.Cause = inputError{err, in}
	return &blamed
}

// InputAtFault is the input that an error of Load is about.
func InputAtFault(err error, given settings.Settings) *input.Input {
	if cause, ok := errors.AsType[inputError](err); ok {
		return cause.input
	}
	return settings.Sources[max(slices.IndexFunc(settings.Sources, given.Has), 0)]
}

func readFiles(path, suffix string) ([]File, error) {
	root := filepath.Dir(path)
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if root = path; suffix == "" {
			return nil, errors.New("it is a folder")
		}
	}
	names, err := textfile.Find(path, func(name string, isFolder bool) bool { return isFolder || textfile.HasExtension(name, suffix) })
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, errors.New("the folder holds no " + suffix + " file")
	}
	var files []File
	room := maxFilesSize
	for _, name := range names {
		text, err := textfile.Read(name, room+1)
		room -= len(text)
		switch {
		case err != nil:
			return nil, err
		case room < 0:
			return nil, errors.New("it is over the limit of 32 MiB")
		case !utf8.ValidString(text):
			return nil, errors.New(name + " is not valid UTF-8")
		}
		// The name was found below the root.
		within, _ := filepath.Rel(root, name)
		files = append(files, File{filepath.ToSlash(within), textfile.WithLineFeeds(text)})
	}
	// Windows has another separator, which sorts differently.
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}
