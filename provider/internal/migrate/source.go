package migrate

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// snapshotFormat starts every snapshot. Snapshots live in users' state, so a new format takes a
// new prefix, and the old ones must still open.
const snapshotFormat = "1:"

// Source is a valid schema.
type Source struct {
	files  []psl.File
	schema *psl.Schema
}

// Load reads and validates the schema that the settings name. It needs no connection settings.
func Load(settings Settings) (*Source, error) {
	source, err := load(settings)
	if err != nil {
		return nil, newScrubber(settings, nil).failure(err)
	}
	return source, nil
}

func load(settings Settings) (*Source, error) {
	if err := settings.sourceProblems(nil).Err(); err != nil {
		return nil, err
	}
	if settings.SchemaPath == "" {
		return parse([]psl.File{{Name: "schemaText", Text: settings.SchemaText}})
	}
	files, err := psl.Read(settings.SchemaPath)
	if err != nil {
		return nil, err
	}
	return parse(files)
}

func parse(files []psl.File) (*Source, error) {
	schema, err := psl.Parse(files)
	if err != nil {
		return nil, err
	}
	return &Source{files: files, schema: schema}, nil
}

// Hash identifies the schema's content, wherever it is checked out.
func (s *Source) Hash() string { return psl.Hash(s.files) }

// Snapshot is the schema as compressed text for a front's state, with no paths or datasource URLs.
func (s *Source) Snapshot() string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	// Neither step can fail: these are strings, going to memory.
	_ = json.NewEncoder(writer).Encode(psl.Portable(s.files))
	_ = writer.Close()
	return snapshotFormat + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// OpenSnapshot turns what Snapshot returned back into a Source.
func OpenSnapshot(snapshot string) (*Source, error) {
	encoded, known := strings.CutPrefix(snapshot, snapshotFormat)
	if !known {
		return nil, failure.New(failure.Permanent, "", "the stored schema is in a format that this version does not know").
			WithHint("Use the version of dbmigrate that stored it, or a later one.")
	}
	var files []psl.File
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err == nil {
		err = json.NewDecoder(reader).Decode(&files)
	}
	if err != nil {
		return nil, failure.New(failure.Permanent, "", "the stored schema is damaged: %v", err)
	}
	source, err := parse(files)
	if err != nil {
		return nil, failure.From(err)
	}
	return source, nil
}
