package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// Folder is a folder of migrations. Its JSON is kept in users' state, so the names of its fields there must not change.
type Folder struct {
	// Format names the format that read it. It is empty for Prisma's.
	Format string `json:"format,omitempty"`
	// Provider is the kind of database that the folder says it is for, or else empty.
	Provider psl.Provider `json:"provider,omitempty"`
	// Rivals are the other formats that the folder could be in. It is Prisma's only if the database has Prisma's history of it.
	Rivals []string `json:"rivals,omitempty"`
	// Notices name the files that are passed over.
	Notices []string `json:"notices,omitempty"`
	// Environment has the variables that the scripts ask for, as they were where the folder was read.
	Environment map[string]string `json:"environment,omitempty"`
	// Conf has what the folder says of its migrations as a whole, in the format's own terms.
	Conf string `json:"conf,omitempty"`
	// Attachments are the files, by name, that the format needs to run and record its scripts. An outline has none.
	Attachments map[string]string `json:"attachments,omitempty"`
	// Migrations must stay last, for WriteJSON.
	Migrations []Migration `json:"migrations"`
}

// Hash covers the names and scripts, whatever their line ends and encodings. A folder and its outline have the same hash.
func (f *Folder) Hash() string {
	var all strings.Builder
	for _, m := range f.Migrations {
		all.WriteString(m.Name + "\x00" + m.Content + "\x00" + m.Version + m.Conf)
	}
	all.WriteString(strings.Join(f.Notices, "\x00") + f.Conf)
	return checksum(all.String())
}

// Outline is the folder without its scripts. It can be planned, but not applied.
func (f *Folder) Outline() *Folder {
	outline := new(*f)
	outline.Environment, outline.Attachments, outline.Migrations = nil, nil, slices.Clone(f.Migrations)
	for i, m := range outline.Migrations {
		outline.Migrations[i].Script, outline.Migrations[i].listing = "", comment(m.Name)+"\n"
	}
	return outline
}

// WriteJSON writes the folder with its scripts, and makes no copy of them. json.Unmarshal reads it back.
func (f *Folder) WriteJSON(to io.Writer) error {
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(to)
	bare := *f
	bare.Migrations = []Migration{}
	fields, _ := json.Marshal(bare) // Strings always marshal.
	_, _ = out.Write(bytes.TrimSuffix(fields, []byte("]}")))
	for i, m := range f.Migrations {
		if i > 0 {
			_ = out.WriteByte(',')
		}
		m.writeJSON(out)
	}
	_, _ = out.WriteString("]}\n")
	return out.Flush()
}

// Index returns the position of a migration, or -1 if the folder lacks it.
func (f *Folder) Index(name string) int {
	return slices.IndexFunc(f.Migrations, func(m Migration) bool { return m.Name == name })
}

// FullName lets a user name a migration by its version, or by its file without the extensions. Any other name stays as it is.
func (f *Folder) FullName(name string) string {
	if name == "" || f.Format == "" || f.Index(name) >= 0 {
		return name
	}
	for _, m := range f.Migrations {
		if m.Version == name || strings.TrimSuffix(strings.TrimSuffix(path.Base(m.Name), ".sql"), ".up") == name {
			return m.Name
		}
	}
	return name
}
