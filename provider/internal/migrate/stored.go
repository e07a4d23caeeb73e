package migrate

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"io"
	"math"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// Snapshots live in users' state, so a new format takes a new prefix, and the old ones must still open.
const (
	schemaFormat     = "1"
	migrationsFormat = "m1"
	// projectFormat is used only where a schema's files do not say it all. A runner that would pass over the rest refuses it.
	projectFormat = "p1"
)

type storedProject struct {
	Files []psl.File `json:"files"`
	ownership
	Unread []psl.Declaration `json:"unread,omitempty"`
}

// Snapshot is the source as compressed text for a front's state, with no paths, datasource URLs or
// scripts. It is empty for a schema of the prisma engine, from which nothing can be planned.
func (s *Source) Snapshot() string {
	if s.folder != nil {
		return pack(migrationsFormat, s.folder.Outline())
	}
	return s.packSchema(storedProject{ownership: ownership{External: s.ownership.External}})
}

// parcel is a snapshot that keeps the scripts, and so can be applied. They are given up as soon as they are over the limit,
// and the parcel is then of use only to be refused for its size.
func (s *Source) parcel(limit int) string {
	if s.folder != nil {
		return packStream(migrationsFormat, s.folder.WriteJSON, limit)
	}
	return s.packSchema(storedProject{ownership: s.ownership, Unread: s.unread()})
}

func (s *Source) packSchema(project storedProject) string {
	if s.schema == nil {
		return ""
	}
	project.Files = psl.Portable(s.files)
	if len(project.External.Tables)+len(project.External.Enums)+len(project.Unread) == 0 && project.TablesDoubt+project.EnumsDoubt == "" {
		return pack(schemaFormat, project.Files)
	}
	return pack(projectFormat, project)
}

// cappedBuffer takes no more once it is over its limit.
type cappedBuffer struct {
	bytes.Buffer
	limit int
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.Len() > b.limit {
		return 0, io.ErrShortWrite
	}
	return b.Buffer.Write(data)
}

func pack(format string, content any) string {
	return packStream(format, func(to io.Writer) error { return json.NewEncoder(to).Encode(content) }, math.MaxInt)
}

func packStream(format string, write func(io.Writer) error, limit int) string {
	packed := cappedBuffer{limit: limit}
	writer := gzip.NewWriter(&packed)
	// These are plain values, going to memory, so only the limit can stop them.
	_ = write(writer)
	_ = writer.Close()
	return format + ":" + base64.StdEncoding.EncodeToString(packed.Bytes())
}

// OpenSnapshot turns what Snapshot returned back into a Source.
func OpenSnapshot(snapshot string) (*Source, error) {
	source, project := newSource(), storedProject{}
	format, encoded, _ := strings.Cut(snapshot, ":")
	content, known := map[string]any{schemaFormat: &project.Files, projectFormat: &project, migrationsFormat: &source.folder}[format]
	if !known {
		return nil, failure.New(failure.Permanent, "", "the stored schema is in a format that this version does not know").
			WithHint("Use the version of dbmigrate that stored it, or a later one.")
	}
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
	if err == nil {
		err = json.NewDecoder(reader).Decode(content)
	}
	if err != nil {
		return nil, failure.New(failure.Permanent, "", "the stored schema is damaged: %v", err)
	}
	source.files, source.ownership = project.Files, project.ownership
	source.unread = func() []psl.Declaration { return project.Unread }
	if err = source.parse(); err != nil {
		return nil, failure.From(err)
	}
	return source, nil
}
