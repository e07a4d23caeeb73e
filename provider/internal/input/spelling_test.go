package input_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

func TestEachFrontSpellsASetting(t *testing.T) {
	for _, c := range []struct {
		setting       any
		inputs, flags string
	}{
		{input.Budget, "retry.budget", "--budget"},
		{input.SchemaPath, "schemaPath", "--schema"},
		{input.PreviewWait, "retry.previewWait", "retry.previewWait"},
		{input.CreateDatabase, "createDatabase", "--no-create-database"},
		{input.DataAPI, "aws.dataApi", "--data-api (aws.dataApi)"},
		{input.KeepRemoved.Is(true), "keepRemoved: true", "--keep-removed"},
		{input.MaxAttempts.Is(9), "retry.maxAttempts: 9", "--max-attempts 9"},
		{input.Baseline.Is("1 a"), `baseline: "1 a"`, `--baseline "1 a"`},
		{input.Engine.Is("prisma"), `engine: "prisma"`, `--engine prisma (engine: "prisma")`},
		{input.AcceptDataLossFor.Is([]string{"A.databaseUrl", "B"}), `acceptDataLossFor: ["A.databaseUrl", "B"]`,
			`--accept-data-loss-for "A.databaseUrl,B"`},
		{input.PrismaCommand.Is([]string{"a,b", "c"}), `prismaCommand: ["a,b", "c"]`, `--prisma-command "a,b" --prisma-command "c"`},
		{input.Renames.Is(map[string]string{"A.b": "A.$c"}), `renames: {"A.b": "A.$c"}`, `--renames 'A.b=A.$c'`},
	} {
		text := advice.New("Use %s for %q.", advice.New("%s", c.setting), "keepRemoved")
		assert.Equal(t, "Use "+c.inputs+` for "keepRemoved".`, text.In(advice.Inputs))
		assert.Equal(t, "Use "+c.flags+` for "keepRemoved".`, text.In(advice.Flags))
	}
}

// A name that is written into a hint would be wrong on the command line.
func TestNoAdviceSpellsASettingByItself(t *testing.T) {
	var names []string
	for _, in := range input.All() {
		if path := in.Path(); path != strings.ToLower(path) || in.Parent != nil {
			names = append(names, regexp.QuoteMeta(path))
		}
	}
	spelled := regexp.MustCompile(`\b(` + strings.Join(names, "|") + `)\b`)
	files, calls := token.NewFileSet(), 0
	require.NoError(t, filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && makesAdvice(call) {
				calls++
				for part := range ast.Preorder(call.Args[0]) {
					if text, ok := part.(*ast.BasicLit); ok {
						assert.Empty(t, spelled.FindString(text.Value), "%s: give the input as an argument", files.Position(text.Pos()))
					}
				}
			}
		}
		return nil
	}))
	assert.Greater(t, calls, 100)
}

func makesAdvice(call *ast.CallExpr) bool {
	called, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	owner, _ := called.X.(*ast.Ident)
	return called.Sel.Name == "WithHint" || owner != nil && owner.Name == "advice" &&
		(called.Sel.Name == "New" || called.Sel.Name == "Plain")
}
