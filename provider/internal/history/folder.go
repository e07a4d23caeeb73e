package history

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

const (
	bom = "\uFEFF"
	// prefixLength is how much of a checksum is enough to notice an edit.
	prefixLength = 12
)

// Migration is one folder of a migrations folder.
type Migration struct {
	Name string `json:"name"`
	// Script is the file, byte for byte, and Checksum is Prisma's of it.
	Script   string `json:"-"`
	Checksum string `json:"checksum"`
	// Content is the checksum with LF line ends and no byte order mark.
	Content string `json:"content"`
	// Alike are the starts of the checksums that the same script may have been recorded with.
	Alike []string `json:"alike"`
}

// Folder is a Prisma migrations folder.
type Folder struct {
	// Provider is from migration_lock.toml, and empty without one.
	Provider   psl.Provider `json:"provider,omitempty"`
	Migrations []Migration  `json:"migrations"`
}

// NewMigration computes a script's checksums.
func NewMigration(name, script string) Migration {
	lf := strings.ReplaceAll(strings.TrimPrefix(script, bom), "\r\n", "\n")
	crlf := strings.ReplaceAll(lf, "\n", "\r\n")
	m := Migration{Name: name, Script: script, Checksum: checksum(script), Content: checksum(lf)}
	for _, text := range []string{lf, crlf, bom + lf, bom + crlf} {
		// Early versions of Prisma left out each byte's leading zero.
		sum, unpadded := sha256.Sum256([]byte(text)), ""
		for _, b := range sum[:prefixLength] {
			unpadded += fmt.Sprintf("%x", b)
		}
		m.Alike = append(m.Alike, hex.EncodeToString(sum[:])[:prefixLength], unpadded[:prefixLength])
	}
	m.Alike = slices.Compact(m.Alike)
	return m
}

func checksum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (m Migration) matches(recorded string) bool {
	return recorded == m.Checksum || slices.Contains(m.Alike, recorded[:min(len(recorded), prefixLength)])
}

// outlined reports whether the script was left out.
func (m Migration) outlined() bool { return m.Script == "" && m.Checksum != checksum("") }

type (
	plainMigration Migration
	// wireMigration has the script as bytes, since JSON's strings hold only UTF-8.
	wireMigration struct {
		plainMigration
		Bytes []byte `json:"script,omitempty"`
	}
)

// MarshalJSON implements json.Marshaler.
func (m Migration) MarshalJSON() ([]byte, error) {
	return json.Marshal(wireMigration{plainMigration(m), []byte(m.Script)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *Migration) UnmarshalJSON(data []byte) error {
	var wire wireMigration
	err := json.Unmarshal(data, &wire)
	*m = Migration(wire.plainMigration)
	m.Script = string(wire.Bytes)
	return err
}

// Hash is of the names and scripts, whatever their line ends and byte order marks. An outline has the same.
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
	for i := range outline.Migrations {
		outline.Migrations[i].Script = ""
	}
	return outline
}

// index is -1 for a name that the folder lacks.
func (f *Folder) index(name string) int {
	return slices.IndexFunc(f.Migrations, func(m Migration) bool { return m.Name == name })
}
