package prismaconfig

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxSize is the most bytes in a config, or in a file that it imports. It also bounds nesting, which the parser does not.
	MaxSize = 64 << 10
	// maxRead is the most bytes in all of them. An import past it is unknown.
	maxRead = 1 << 20
	// maxCopied bounds the values that are built, since a few lines can double one many times.
	maxCopied = 4 * maxRead
)

// program is a config file, and the files that it imports.
type program struct {
	root string
	// modules are the exports of each file that has been started.
	modules      map[string]value
	room, copied int
}

func newProgram(root string) *program {
	return &program{root: root, modules: map[string]value{}, room: maxRead}
}

func (p *program) read(file string) (string, error) {
	text, err := readText(file, min(p.room, MaxSize))
	p.room -= len(text)
	return text, err
}

func readText(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if len(text) > limit {
		return "", fmt.Errorf("it is larger than the limit of %d KiB", limit>>10)
	}
	return string(text), err
}

// run returns a file's exports.
func (p *program) run(file, text string) (value, error) {
	p.modules[file] = unknown{}
	if filepath.Ext(file) == ".json" {
		text = "module.exports = " + text
	}
	// The first library removes the types, and the second gives a syntax tree. Their messages are dropped, since they may quote a password.
	stripped := api.Transform(text, api.TransformOptions{Loader: api.LoaderTS, Charset: api.CharsetUTF8, Supported: map[string]bool{
		"import-assertions": false, "import-attributes": false, "using": false,
	}})
	if len(stripped.Errors) > 0 && stripped.Errors[0].Location != nil {
		return unknown{}, fmt.Errorf("line %d has a syntax error", stripped.Errors[0].Location.Line)
	}
	tree, err := js.Parse(parse.NewInputBytes(stripped.Code), js.Options{})
	if err != nil || len(stripped.Errors) > 0 {
		return unknown{}, errors.New("its syntax is not understood")
	}
	p.modules[file] = newModule(p, file).run(tree.List)
	return p.modules[file], nil
}

// require follows an import of the project's own file. Of a package, only the name is known.
func (p *program) require(from, name string) value {
	if !strings.HasPrefix(name, ".") {
		return reference(strings.TrimSuffix(strings.TrimPrefix(name, "node:"), "/posix"))
	}
	path := filepath.Join(filepath.Dir(from), name)
	candidates := []string{path, path + ".json"}
	// TypeScript imports a.ts as "./a.js".
	for _, stem := range []string{path, strings.TrimSuffix(path, filepath.Ext(path)), filepath.Join(path, "index")} {
		for _, extension := range extensions {
			candidates = append(candidates, stem+extension)
		}
	}
	found := slices.IndexFunc(candidates, isFile)
	if found < 0 {
		return unknown{}
	}
	file := candidates[found]
	if exports, started := p.modules[file]; started {
		return exports
	}
	p.modules[file] = unknown{}
	if text, err := p.read(file); err == nil {
		// What cannot be parsed stays unknown.
		_, _ = p.run(file, text)
	}
	return p.modules[file]
}
