package psl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

func TestEveryErrorIsReportedInOrder(t *testing.T) {
	_, err := psl.Parse([]psl.File{
		{Name: "a.prisma", Text: schemaText(psl.PostgreSQL, "", "model A {;\tid Int @id;\t名前 Int @default(\"x\");}")},
		{Name: "b.prisma", Text: "enum E {\r\n}\r\n"},
	})
	require.EqualError(t, err, `permanent: P1012 the schema has 2 errors
  a.prisma:3:18: expected a whole number of at most 64 bits
    3 | 名前 Int @default("x")
  b.prisma:1:6: enum "E" needs at least one value
    1 | enum E {`)
	assert.Equal(t, failure.Permanent, failure.From(err).Kind)
}

func TestParsingGoesOnAfterASyntaxError(t *testing.T) {
	_, err := parse("model A {\na\nb Int @default(\n}\nmodl B {\nid Int\n}\nenum C {\nX,\n}")
	for _, want := range []string{"4 errors", ":2:2:", ":3:16:", ":5:1:", ":9:2:"} {
		require.ErrorContains(t, err, want)
	}
}

func TestTheReportIsBounded(t *testing.T) {
	_, err := parse("model A {\n" + strings.Repeat("\x1b"+strings.Repeat("é", 1000)+"\n", 1000) + "}")
	require.ErrorContains(t, err, "and 950 more")
	assert.Less(t, len(err.Error()), 32<<10)
	assert.NotContains(t, err.Error(), "\x1b")
}

func TestUnusableInput(t *testing.T) {
	for want, text := range map[string]string{
		"is empty":           "\uFEFF// nothing yet\r\n",
		"has no datasource":  "model A {\nid Int @id\n}",
		"is not UTF-8":       "// caf\xe9",
		"limit of 32 MiB":    strings.Repeat(" ", psl.MaxSize+1),
		"more than 64 deep":  "model A {\na Int @default(" + strings.Repeat("[", 1<<20),
		`needs "partialInde`: "datasource db {\nprovider = \"sqlite\"\n}\nmodel A {\na Int @unique(where: {a: 1})\n}",
	} {
		_, err := parse(text)
		require.ErrorContains(t, err, want)
		assert.Equal(t, "P1012", failure.From(err).Code)
	}
}

func FuzzParse(f *testing.F) {
	for _, v := range verdicts(f) {
		f.Add(v.schema)
	}
	f.Fuzz(func(t *testing.T, text string) {
		files := []psl.File{{Name: "schema.prisma", Text: text}}
		portable := psl.Portable(files)
		schema, err := psl.Parse(files)
		if err != nil {
			require.Equal(t, "P1012", failure.From(err).Code)
			return
		}
		stored, err := psl.Parse(portable)
		require.NoError(t, err)
		require.Equal(t, psl.Hash(files), psl.Hash(portable))
		// Only a shortened block comment can move what follows it on its line.
		if !strings.Contains(text, "/*") {
			require.Equal(t, schema, stored)
		}
	})
}

// Time and memory for each model should not grow with the size of the schema.
func BenchmarkParse(b *testing.B) {
	for _, count := range []int{70, 3000, 30000} {
		var models strings.Builder
		for i := range count {
			fmt.Fprintf(&models, `model M%d {;id Int @id @default(autoincrement());name String @unique @db.VarChar(80);`+
				`at DateTime @default(now());upId Int?;up M%d? @relation(fields: [upId], `+
				`references: [id]);down M%d[];@@index([upId, at]);};`,
				i, (i+1)%count, (i+count-1)%count)
		}
		text := schemaText(psl.PostgreSQL, "", models.String())
		b.Run(fmt.Sprint(count, " models"), func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				_, err := parse(text)
				require.NoError(b, err)
			}
		})
	}
}
