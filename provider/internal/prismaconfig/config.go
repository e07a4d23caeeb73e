package prismaconfig

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Certainty says how much is known of a setting.
type Certainty int

const (
	// Literal is a setting that was read, or that is certainly absent.
	Literal Certainty = iota
	// Computed is a setting that the file has, with a value that only running it would give.
	Computed
	// Hidden is a setting that the file does not mention, but that may come from code that was not followed.
	Hidden
)

// Setting is one value of a config. It is zero unless it is Literal.
type Setting[T any] struct {
	Value     T
	Certainty Certainty
}

// Config is what Prisma would take from a project's folder.
type Config struct {
	// Root is the folder, and File its config file, if it has one. All paths are absolute.
	Root, File string
	// Schema is package.json's prisma.schema where the file names none.
	Schema, Migrations Setting[string]
	Tables, Enums      Setting[[]string]
	// Unreadable is why nothing is known of the file, if that is so.
	Unreadable error
}

// In reads the config of the project in an absolute folder.
func In(root string) Config { return read(root, FileIn(root)) }

// Read reads a config file of any name, given by its absolute path.
func Read(file string) Config { return read(RootOf(file), file) }

func read(root, file string) Config {
	config := Config{Root: root, File: file}
	if file != "" {
		config.evaluate()
	}
	if config.Schema == (Setting[string]{}) {
		config.Schema.Value = packageSchema(root)
	}
	return config
}

func (c *Config) evaluate() {
	program := newProgram(c.Root)
	var exported value = unknown{}
	text, err := program.read(c.File)
	if err == nil {
		exported, err = program.run(c.File, text)
	}
	c.Unreadable, exported = err, defaultExport(exported)

	doubt := func(key string) Certainty {
		if top, ok := exported.(*object); ok && top.has(key) || regexp.MustCompile(`\b`+key+`["'\]\s]*[:=]`).MatchString(text) {
			return Computed
		}
		return Hidden
	}
	path := func(key string, found value) Setting[string] {
		text, literal := found.(string)
		if found != nil && !literal {
			return Setting[string]{Certainty: doubt(key)}
		}
		return Setting[string]{Value: resolve(filepath.Dir(c.File), text)}
	}
	external := func(key string) Setting[[]string] {
		found := member(member(exported, key), "external")
		names, literal := stringsOf(found)
		if found != nil && !literal {
			return Setting[[]string]{Certainty: doubt(key)}
		}
		return Setting[[]string]{Value: names}
	}
	c.Schema = path("schema", member(exported, "schema"))
	c.Migrations = path("migrations", member(member(exported, "migrations"), "path"))
	c.Tables, c.Enums = external("tables"), external("enums")
	if top, ok := exported.(*object); ok && top.has("orm") {
		orm := member(top, "orm")
		c.Schema = path("contract", contractOf(orm))
		c.Migrations = path("migrations", cmp.Or[value](member(member(orm, "migrations"), "dir"), "migrations"))
	}
}

// contractOf is the path to push for the orm section of a Prisma 8 config: a schema that has its contract beside it, or the contract.
func contractOf(orm value) value {
	if output := member(orm, "output"); output != nil {
		if folder, known := output.(string); known {
			return filepath.Join(folder, "contract.json")
		}
		return output
	}
	source, known := member(orm, "contract").(string)
	switch glob := strings.IndexAny(source, "*?{"); {
	case !known:
		return unknown{}
	case glob >= 0:
		return filepath.Join(filepath.Dir(source[:glob]+"_"), "contract.json")
	case filepath.Ext(source) == ".prisma":
		return source
	}
	return strings.TrimSuffix(source, filepath.Ext(source)) + ".json"
}

// packageSchema is where Prisma 5 and 6 let package.json say that the schema is. A package.json that is not JSON says nothing.
func packageSchema(root string) string {
	var manifest struct{ Prisma struct{ Schema string } }
	if text, err := readText(filepath.Join(root, "package.json"), maxRead); err == nil {
		_ = json.Unmarshal([]byte(text), &manifest)
	}
	return resolve(root, manifest.Prisma.Schema)
}

func resolve(base, path string) string {
	switch {
	case path == "":
		return ""
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
