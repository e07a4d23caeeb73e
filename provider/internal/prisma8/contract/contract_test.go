package contract

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each folder of testdata has a schema, and the contract that Prisma 8 emitted from it, without its indentation.
func fixture(t *testing.T, folder, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", folder, name))
	require.NoError(t, err)
	return string(text)
}

func TestWhatIsNotKnownIsNamed(t *testing.T) {
	text := fixture(t, "everything", FileName)
	for _, edit := range [][3]string{
		{`"schemaVersion":"1"`, `"schemaVersion":"2","more":1`, `schemaVersion "2"`},
		{`"target":"postgres"`, `"target":"sqlite"`, `target "sqlite"`},
		{`"extensions":{}`, `"extensions":{"pgvector":{}}`, `extension pack "pgvector"`},
		{`"meta":{}`, `"meta":{},"seeds":[]`, `"seeds" in the file`},
		{`"meta":{}`, `"meta":{},"defaultControlPolicy":"shared"`, `control policy "shared"`},
		{`"rls":{`, `"view":{"v":{}},"rls":{`, `"view" in storage`},
		{`"control":"observed"`, `"partitionBy":"id"`, `"partitionBy" in the table audit.Outside`},
		{`"dataType":"pg/bool"`, `"dataType":"pg/point"`, `"pg/point" in the column done of the table public.Note`},
		{`"dataType":"pg/bool"`, `"dataType":"pg/bool","collation":"C"`, `"collation" in the table public.Note`},
		{`"kind":"function"`, `"kind":"sequence"`, `kind "sequence"`},
		{`"type":"hash"`, `"type":"bloom"`, `index type "bloom"`},
		{`"language":"english"`, `"language":"english","parser":"x"`, `"parser" in the options of the index note_search`},
		{`"onDelete":"cascade"`, `"onDelete":"archive"`, `"archive"`},
		{`"operation":"select"`, `"operation":"merge"`, `operation "merge"`},
		{`"unique":true`, `"unique":"yes"`, `string for "Indexes.Unique"`},
		{`length(email) > 2`, `true); SELECT (1`, `not one expression`},
		{`length(email) > 2`, `length(email) > 3`, `has been edited`},
		{`"storage":{"namespaces"`, `<<<<<<< HEAD`, `not JSON`},
	} {
		require.Contains(t, text, edit[0])
		_, err := Parse(FileName, strings.Replace(text, edit[0], edit[1], 1))
		assert.ErrorContains(t, err, edit[2])
	}
	_, err := Parse("package.json", `{"name": "app"}`)
	assert.ErrorContains(t, err, "package.json is not a contract")
}

func TestAContractIsHeldToItsSchemasOutline(t *testing.T) {
	for _, folder := range []string{"everything", "first", "edited", "grown"} {
		c, err := Parse(FileName, fixture(t, folder, FileName))
		require.NoError(t, err)
		schema := fixture(t, folder, "contract.prisma")
		differs := func(old, edited string) string {
			return c.differsFrom(outline([]Source{{Text: strings.Replace(schema, old, edited, 1)}}))
		}
		assert.Empty(t, differs("model Note {", "// model Old {\r\nmodel Note { // a } remark\r\n"))
		assert.Empty(t, differs("  memberId Int\n", "  +Owned\n"))
		assert.Contains(t, differs("model Note {", "model Note {\n more Int?"), "Note.more")
		assert.Contains(t, differs("  memberId Int\n", ""), "Note.memberId")
		for _, field := range []string{"Int?", "BigInt", "Int[]", "Int @unique", "Int @default(1)"} {
			assert.Contains(t, differs("  memberId Int\n", "  memberId "+field+"\n"), "Note.memberId", field)
		}
		assert.Contains(t, differs("model Note {", "model Memo {"), "model Note")
		assert.Contains(t, differs("model Note {", "model Memo {\n id Int @id\n}\nmodel Note {"), "model Memo")
	}
}

func TestYearsWithASign(t *testing.T) {
	for iso, wanted := range map[string]string{
		"2024-02-29": "2024-02-29", "infinity": "infinity", "-infinity": "-infinity", "": "", "0000-01-01": "0001-01-01 BC",
		"-000043-03-15T00:00:00Z": "0044-03-15T00:00:00Z BC", "+012345-01-01": "012345-01-01",
	} {
		assert.Equal(t, wanted, withEra(iso))
	}
}
