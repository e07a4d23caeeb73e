package psl_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func withModel(provider psl.Provider, body, rest string) []psl.File {
	return []psl.File{{Text: fmt.Sprintf("datasource db {\nprovider = %q\n}\nmodel A {\nid Int @id\n%s\n}\n%s", provider, body, rest)}}
}

// shapes make a schema large in one way each, with about n parts.
var shapes = map[string]func(n int) []psl.File{
	"list": func(n int) []psl.File {
		return withModel(psl.PostgreSQL, "a Int[] @default(["+strings.Repeat("1,", n)+"1])", "")
	},
	"enum":   func(n int) []psl.File { return withModel(psl.PostgreSQL, "", "enum E {\n"+numbered("v%d\n", n)+"}") },
	"fields": func(n int) []psl.File { return withModel(psl.PostgreSQL, numbered("f%d Int\n", n), "") },
	"models": func(n int) []psl.File {
		return withModel(psl.PostgreSQL, "", numbered("model M%d {\nid Int @id\n}\n", n/3))
	},
	"attributes": func(n int) []psl.File { return withModel(psl.PostgreSQL, "a Int "+strings.Repeat("@a", n), "") },
	"mistakes":   func(n int) []psl.File { return withModel(psl.PostgreSQL, strings.Repeat("!\n", n), "") },
}

func allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

func TestEachPartCostsLittleMemory(t *testing.T) {
	const parts = 50_000
	for name, shape := range shapes {
		files := shape(parts)
		assert.Less(t, allocated(func() { _, _ = psl.Parse(files) })/parts, 1000, name)
		assert.Less(t, allocated(func() { psl.Hash(files) })/parts, 200, name)
	}
}

func TestTooManyPartsAreRefused(t *testing.T) {
	for _, name := range []string{"enum", "attributes", "mistakes"} {
		_, err := psl.Parse(shapes[name](psl.MaxParts + 3))
		assert.ErrorContains(t, err, "limit of 1000000 blocks, fields", name)
	}
	half := shapes["list"](psl.MaxParts / 2)
	_, err := psl.Parse(append(half, half...))
	assert.ErrorContains(t, err, "limit of 1000000", "the count goes on from file to file")

	list := shapes["list"](15 << 20)
	assert.Less(t, allocated(func() { _, err = psl.Parse(list) }), 1<<20)
	assert.ErrorContains(t, err, "schema.prisma:6: the schema passes the limit")
	_, _, err = psl.Repoint(list, "")
	assert.ErrorContains(t, err, "passes the limit")
}

func TestTheOtherLimits(t *testing.T) {
	enum := "enum E {\n" + numbered("a_long_value_%d\n", 10_000) + "}"
	for want, files := range map[string][]psl.File{
		"limit of 100000 models": shapes["models"](3 * psl.MaxBlocks),
		"has 1601 columns, past the postgresql provider's limit of 1600": shapes["fields"](1600),
		"wherever SQL repeats them":                                      withModel(psl.MySQL, numbered("f%d E\n", 1000), enum),
	} {
		_, err := psl.Parse(files)
		assert.ErrorContains(t, err, want)
	}
	for _, files := range [][]psl.File{shapes["fields"](1599), withModel(psl.PostgreSQL, numbered("f%d E\n", 1000), enum)} {
		_, err := psl.Parse(files)
		require.NoError(t, err)
	}
}

// The time for each part should be the same at both sizes.
func BenchmarkShapes(b *testing.B) {
	for name, shape := range shapes {
		for _, parts := range []int{psl.MaxBlocks / 4, 2 * psl.MaxBlocks} {
			files := shape(parts)
			b.Run(fmt.Sprint(name, "/", parts), func(b *testing.B) {
				for b.Loop() {
					_, _ = psl.Parse(files)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*parts), "ns/part")
			})
		}
	}
}
