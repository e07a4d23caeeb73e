package psl_test

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

type verdict struct{ line, schema, message string }

func verdicts(t testing.TB) []verdict {
	t.Helper()
	content, err := os.ReadFile("testdata/verdicts.txt")
	require.NoError(t, err)
	var all []verdict
	var provider, settings string
	for lines := bufio.NewScanner(strings.NewReader(string(content))); lines.Scan(); {
		line := lines.Text()
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			provider, settings, _ = strings.Cut(heading, " ")
		} else if line != "" && line[0] != '#' {
			blocks, message, _ := strings.Cut(line, " => ")
			if !strings.Contains(blocks, "{;") {
				blocks = inModel(blocks)
			}
			all = append(all, verdict{provider + " " + line, schemaText(psl.Provider(provider), settings, blocks), message})
		}
	}
	require.NotEmpty(t, all)
	return all
}

func TestVerdicts(t *testing.T) {
	for _, v := range verdicts(t) {
		t.Run(v.line, func(t *testing.T) {
			if _, err := parse(v.schema); v.message == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, v.message)
			}
		})
	}
}
