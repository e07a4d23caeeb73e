package prismaconfig

import (
	"path/filepath"
	"slices"
)

// Prisma tries the names, and for each the extensions, in this order. The first two are for projects that also have Prisma 8.
var (
	names      = []string{"prisma7.config", ".config/prisma7", "prisma.config", ".config/prisma", ".config/prisma.config"}
	extensions = []string{".js", ".ts", ".mjs", ".cjs", ".mts", ".cts"}
)

// FileIn is the config file that Prisma would load in a folder, or empty.
func FileIn(root string) string {
	for _, name := range names {
		for _, extension := range extensions {
			if file := filepath.Join(root, name+extension); isFile(file) {
				return file
			}
		}
	}
	return ""
}

// IsFile tells a config file from a schema or a folder.
func IsFile(path string) bool { return slices.Contains(extensions, filepath.Ext(path)) && isFile(path) }

// RootOf is the folder of the project that a config file belongs to.
func RootOf(file string) string {
	dir := filepath.Dir(file)
	if filepath.Base(dir) == ".config" {
		return filepath.Dir(dir)
	}
	return dir
}

// For finds the config that governs a schema, and is zero if none does. Both paths are absolute.
//
// Prisma looks only in the working folder, but a deployment often runs in another folder than Prisma does. So the config is the
// nearest that names this schema. Failing that, it is the one in the schema's own package, and then the one in the working folder.
func For(schema, workDir string) Config {
	var fallback Config
	outside := false
	for i, dir := range slices.Concat(ancestors(schema), ancestors(workDir)) {
		config, above := In(dir), i < len(ancestors(schema))
		if config.names(schema) && config.File != "" {
			return config
		}
		if fallback.File == "" && (above && (!outside || config.Schema.Certainty != Literal) || !above && dir == workDir) {
			fallback = config
		}
		outside = outside || isFile(filepath.Join(dir, "package.json"))
	}
	return fallback
}

// Nearest is the config in or above an absolute folder, and is zero if there is none.
func Nearest(folder string) Config {
	for _, dir := range ancestors(folder) {
		if file := FileIn(dir); file != "" {
			return Read(file)
		}
	}
	return Config{}
}

// Enclosing is the wider schema of which a path is only a part, according to a config or a package.json. It is empty if there is none.
func Enclosing(schema, workDir string) string {
	for _, dir := range slices.Concat(ancestors(schema), ancestors(workDir)) {
		if folder := In(dir).Schema.Value; folder != "" && folder != schema && Within(folder, schema) {
			return folder
		}
	}
	return ""
}

func (c Config) names(schema string) bool {
	if own := c.Schema.Value; own != "" {
		return Within(own, schema) || Within(schema, own)
	}
	return Within(filepath.Join(c.Root, "prisma"), schema) || schema == filepath.Join(c.Root, "schema.prisma")
}

// Within reports whether path is the folder, or is below it.
func Within(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func ancestors(path string) []string {
	if parent := filepath.Dir(path); parent != path {
		return append([]string{path}, ancestors(parent)...)
	}
	return []string{path}
}
