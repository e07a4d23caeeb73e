package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// Folder is a Prisma migrations folder.
type Folder struct {
	// Provider is from migration_lock.toml, and empty without one.
	Provider   psl.Provider `json:"provider,omitempty"`
	Migrations []Migration  `json:"migrations"`
}

// Hash is of the names and scripts, whatever their line ends and encodings. An outline has the same.
func (f *Folder) Hash() string {
	var all strings.Builder
	for _, m := range f.Migrations {
		all.WriteString(m.Name + "\x00" + m.Content + "\x00")
	}
	return checksum(all.String())
}

// Outline is the folder without its scripts. It can be planned, but not applied.
func (f *Folder) Outline() *Folder {
	outline := &Folder{Provider: f.Provider, Migrations: slices.Clone(f.Migrations)}
	for i, m := range outline.Migrations {
		outline.Migrations[i].Script, outline.Migrations[i].listing = "", comment(m.Name)+"\n"
	}
	return outline
}

// WriteJSON writes the folder with its scripts, in pieces. json.Unmarshal reads it back.
func (f *Folder) WriteJSON(to io.Writer) error {
	// The writer keeps its first error for Flush.
	out := bufio.NewWriter(to)
	fields, _ := json.Marshal(Folder{Provider: f.Provider, Migrations: []Migration{}}) // Plain values, going to memory.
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

// index is -1 for a name that the folder lacks.
func (f *Folder) index(name string) int {
	return slices.IndexFunc(f.Migrations, func(m Migration) bool { return m.Name == name })
}
