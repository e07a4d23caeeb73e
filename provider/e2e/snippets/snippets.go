// Package snippets compiles the TypeScript in the project's Markdown, against the packages that a user would install.
package snippets

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Library is the one that a snippet is written for, as declarations of the names that it may use without defining them.
type Library string

var (
	// CDK is the library of every snippet that has a construct's `this` for a scope.
	//go:embed testdata/cdk.d.ts
	CDK Library
	// Pulumi is the library of all the others.
	//go:embed testdata/pulumi.d.ts
	Pulumi Library
)

var (
	fenced   = regexp.MustCompile("(?ms)^ *```(?:ts|typescript)\n(.*?)^ *```")
	imports  = regexp.MustCompile(`(?ms)\A(import .*?;\n|\n)*`)
	property = regexp.MustCompile(`\A\w+: `)
)

// Compile checks the types of a library's snippets. project is a folder with that library and TypeScript installed.
func Compile(t *testing.T, root, project string, library Library) {
	dir, err := os.MkdirTemp(project, "snippets")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	// As a .d.ts file, its own mistakes would be skipped, and would leave names without types.
	files := map[string]string{"globals.ts": string(library)}
	for _, page := range pages(t, root) {
		text, err := fs.ReadFile(os.DirFS(root), page)
		require.NoError(t, err)
		for i, match := range fenced.FindAllStringSubmatch(string(text), -1) {
			if code, own := module(match[1]); own == library {
				files[fmt.Sprintf("%s.%d.ts", strings.ReplaceAll(page, "/", "-"), i+1)] = code
			}
		}
	}
	require.Greater(t, len(files), 1, "no snippet was found")
	tsc := exec.CommandContext(t.Context(), filepath.Join(project, "node_modules/.bin/tsc"),
		"--strict", "--noEmit", "--skipLibCheck", "--target", "es2022", "--module", "commonjs")
	for name, code := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(code), 0o600))
		tsc.Args = append(tsc.Args, name)
	}
	tsc.Dir = dir
	output, err := tsc.CombinedOutput()
	require.NoError(t, err, "%s\nA name that a snippet takes for granted goes in provider/e2e/snippets/testdata.", output)
	t.Logf("%d snippets compile", len(files)-1)
}

func pages(t *testing.T, root string) (found []string) {
	for _, pattern := range []string{"*.md", "*/*.md", "docs/*/*.md", "examples/*/*.md", "sdk/*/*.md"} {
		matches, err := fs.Glob(os.DirFS(root), pattern)
		require.NoError(t, err)
		found = append(found, matches...)
	}
	return found
}

// module gives a snippet the surroundings that its reader would.
func module(snippet string) (string, Library) {
	head := imports.FindString(snippet)
	switch body := snippet[len(head):]; {
	case strings.Contains(body, "(this, "):
		return head + "export function define(this: Stack) {\n" + body + "}\n", CDK
	case property.MatchString(body):
		return head + "export const inputs: dbmigrate.DatabaseMigrationArgs = {\n" + body + "};\n", Pulumi
	}
	return snippet + "export {};\n", Pulumi
}
