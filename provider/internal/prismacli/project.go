package prismacli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

const lockFile = "migration_lock.toml"

// project is the user's files. They are read once, so that every attempt applies the same thing.
type project struct {
	// dir holds the schema, or the migrations folder. Both folders are absolute.
	dir, workDir string
	// schema has names relative to dir. It is nil for a deploy.
	schema []psl.File
	// migrations has the content of each file by its path in the folder, and nil for each subfolder.
	migrations map[string][]byte
	// variables are the names under which the schema expects its URL.
	variables []string
	config    userConfig
	// config8 is the path of the config for Prisma 8, if there is one.
	config8 string
}

func readProject(o Options) (*project, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	p := &project{dir: workDir, workDir: workDir}
	switch given := slices.DeleteFunc([]string{o.SchemaPath, o.SchemaText, o.MigrationsPath}, func(s string) bool { return s == "" }); {
	case len(given) != 1:
		err = errors.New("give exactly one of schemaPath, schemaText and migrationsPath")
	case o.MigrationsPath != "":
		if err = p.readMigrations(absolute(o.MigrationsPath, workDir)); err != nil {
			err = fmt.Errorf("cannot read the migrations: %w", err)
		}
	case o.SchemaPath != "":
		err = p.readSchema(absolute(o.SchemaPath, workDir))
	default:
		p.schema = []psl.File{{Name: "schema.prisma", Text: o.SchemaText}}
	}
	p.config8 = findConfig8(o.ConfigFile, p.dir, workDir)
	// A schema of Prisma 8 has no datasource.
	if err == nil && p.schema != nil && !p.isContract() && (p.config8 == "" || slices.ContainsFunc(p.schema, psl.HasDatasource)) {
		_, p.variables, err = psl.Repoint(p.schema, "")
	}
	if err == nil {
		p.config, err = findConfig(o.ConfigFile, p.dir, workDir)
	}
	return p, err
}

func (p *project) readSchema(path string) (err error) {
	if p.schema, err = psl.Read(path); err != nil {
		return err
	}
	if p.dir = path; p.schema[0].Name == path {
		p.dir = filepath.Dir(path)
	}
	for i, file := range p.schema {
		if p.schema[i].Name, err = filepath.Rel(p.dir, file.Name); err != nil {
			return err
		}
	}
	return nil
}

// readMigrations follows links, and keeps a folder without a script for Prisma to complain of,
// unless it is a hidden one such as an editor's.
func (p *project) readMigrations(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	p.dir, p.migrations = filepath.Dir(folder), map[string][]byte{}
	names := []string{lockFile}
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		if info.IsDir() {
			p.migrations[entry.Name()] = nil
			names = append(names, filepath.Join(entry.Name(), "migration.sql"))
		}
	}
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err == nil {
			p.migrations[name] = content
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		} else if strings.HasPrefix(name, ".") {
			delete(p.migrations, filepath.Dir(name))
		}
	}
	return nil
}

// base is the folder from which this version, run by hand, would resolve the paths in a URL.
func (p *project) base(v version) string {
	if v.atLeast(7, 0) {
		return cmp.Or(p.config.root, p.workDir)
	}
	for _, file := range p.schema {
		if _, _, err := psl.Repoint([]psl.File{file}, ""); err == nil {
			return filepath.Join(p.dir, filepath.Dir(file.Name))
		}
	}
	return p.dir
}

// mentions reports whether the user's own text has the phrase, so that an error could be echoing it.
func (p *project) mentions(phrase string) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(phrase)) }
	for name, content := range p.migrations {
		if has(name) || has(string(content)) {
			return true
		}
	}
	return slices.ContainsFunc(p.schema, func(file psl.File) bool { return has(file.Text) })
}

func absolute(path, base string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
