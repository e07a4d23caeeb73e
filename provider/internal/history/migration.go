package history

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bom = "\uFEFF"
	// prefixLength is how much of a checksum is enough to notice an edit.
	prefixLength = 12
)

// Migration is one script of a folder.
type Migration struct {
	Name string `json:"name"`
	// Version is set by a format that orders or records its scripts by something other than their names.
	Version string `json:"version,omitempty"`
	// Conf has what the folder says about how the script runs, in the format's own terms.
	Conf string `json:"conf,omitempty"`
	// Context is a digest of whatever else decides the SQL that is run, such as the values of placeholders.
	Context string `json:"-"`
	// Script is the file's text, as UTF-8 without a byte order mark.
	Script string `json:"-"`
	// Checksum is what the history records. It is the file's SHA-256, unless the format replaces it.
	// Other tools cannot read UTF-16, so for such a file it is that of the same text saved as UTF-8.
	Checksum string `json:"checksum"`
	// Content is the SHA-256 of the text with LF line ends and no byte order mark.
	Content string `json:"content"`
	// Equivalents are the first characters of the checksums that the same script has when it is saved in other forms.
	Equivalents []string `json:"alike"`

	// listing is the script under a comment with its name. Script is a part of it, so a large script is held only once.
	listing string
}

// NewMigration is ReadMigration for a file's content.
func NewMigration(name, file string) Migration {
	m, _ := ReadMigration(name, strings.NewReader(file), len(file)) // Reading a string cannot fail.
	return m
}

// NewScript is NewMigration for decoded text, in a format whose history has no SHA-256 that must match in other forms.
func NewScript(name, text string) Migration {
	m := Migration{Name: name}
	m.setListing(comment(name)+"\n"+text, len(text))
	m.Content = hex.EncodeToString(sumAs("", text, lineEndOf(text), "\n"))
	m.Checksum = m.Content
	return m
}

func lineEndOf(script string) string {
	if strings.Contains(script, "\n") {
		return "\n"
	}
	return "\r"
}

// ReadMigration decodes a file of about the given size, and computes its checksums.
func ReadMigration(name string, file io.Reader, size int) (Migration, error) {
	m, stored := Migration{Name: name}, sha256.New()
	if err := m.decode(io.TeeReader(file, stored), size); err != nil {
		return m, err
	}
	asStored, lineEnd := stored.Sum(nil), lineEndOf(m.Script)
	for i, form := range []struct{ mark, lineEnd string }{{"", "\n"}, {"", "\r\n"}, {bom, "\n"}, {bom, "\r\n"}, {"", "\r"}} {
		sum := sumAs(form.mark, m.Script, lineEnd, form.lineEnd)
		if i == 0 {
			m.Content = hex.EncodeToString(sum)
		}
		// Early versions of Prisma left out each byte's leading zero.
		var unpadded []byte
		for _, b := range sum[:prefixLength] {
			unpadded = strconv.AppendUint(unpadded, uint64(b), 16)
		}
		m.addEquivalent(hex.EncodeToString(sum))
		m.addEquivalent(string(unpadded))
	}
	m.Checksum = hex.EncodeToString(asStored)
	if m.Checksum == m.Content {
		return m, nil
	}
	if plain := sumAs("", m.Script, "", ""); !bytes.Equal(asStored, plain) && !bytes.Equal(asStored, sumAs(bom, m.Script, "", "")) {
		// The file is UTF-16.
		m.addEquivalent(m.Checksum)
		m.Checksum = hex.EncodeToString(plain)
	}
	return m, nil
}

func (m *Migration) decode(file io.Reader, size int) error {
	heading := comment(m.Name) + "\n"
	var text strings.Builder
	text.Grow(len(heading) + size)
	text.WriteString(heading)
	_, err := io.CopyBuffer(&text, transform.NewReader(file, unicode.BOMOverride(transform.Nop)), make([]byte, min(size+1, 4096)))
	m.setListing(text.String(), text.Len()-len(heading))
	return err
}

// setListing takes a heading that is followed by a script of that many bytes.
func (m *Migration) setListing(text string, size int) {
	m.Script = text[len(text)-size:]
	m.listing = text[:len(text)-size+len(strings.TrimRight(m.Script, "; \t\r\n"))]
}

func (m *Migration) addEquivalent(sum string) {
	if prefix := sum[:prefixLength]; !slices.Contains(m.Equivalents, prefix) {
		m.Equivalents = append(m.Equivalents, prefix)
	}
}

// sumAs is the SHA-256 that a text would have with a byte order mark and other line ends. It makes no copy of the text.
// A CR before an LF is part of the line's end. If lineEnd is empty, the line ends stay as they are.
func sumAs(mark, text, lineEnd, newLineEnd string) []byte {
	hash := sha256.New()
	// Writing to a hash cannot fail.
	out := bufio.NewWriterSize(hash, min(len(text)+16, 1024))
	_, _ = out.WriteString(mark)
	for lineEnd != "" {
		line, rest, found := strings.Cut(text, lineEnd)
		if !found {
			break
		}
		_, _ = out.WriteString(strings.TrimSuffix(line, "\r"))
		_, _ = out.WriteString(newLineEnd)
		text = rest
	}
	_, _ = out.WriteString(text)
	_ = out.Flush()
	return hash.Sum(nil)
}

func checksum(text string) string { return hex.EncodeToString(sumAs("", text, "", "")) }

// Matches reports whether a recorded checksum is that of this script, in any of the forms in which it may have been saved.
func (m Migration) Matches(recorded string) bool {
	return recorded == m.Checksum || slices.Contains(m.Equivalents, recorded[:min(len(recorded), prefixLength)])
}

var emptyChecksum = checksum("")

// lacksScript reports whether the migration is from a folder's Outline.
func (m Migration) lacksScript() bool { return m.Script == "" && m.Content != emptyChecksum }

// writeJSON writes the script as base64, since JSON's strings hold only UTF-8, and makes no copy of it.
func (m Migration) writeJSON(out *bufio.Writer) {
	fields, _ := json.Marshal(m) // Strings always marshal.
	_, _ = out.Write(bytes.TrimSuffix(fields, []byte("}")))
	if m.Script != "" {
		_, _ = out.WriteString(`,"script":"`)
		encoder := base64.NewEncoder(base64.StdEncoding, out)
		pieces := bufio.NewWriter(encoder)
		_, _ = pieces.WriteString(m.Script)
		_, _ = pieces.Flush(), encoder.Close()
		_ = out.WriteByte('"')
	}
	_ = out.WriteByte('}')
}

// UnmarshalJSON implements json.Unmarshaler.
func (m *Migration) UnmarshalJSON(data []byte) error {
	type plainMigration Migration
	var wire struct {
		plainMigration
		Bytes []byte `json:"script"`
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return err
	}
	*m = Migration(wire.plainMigration)
	return m.decode(bytes.NewReader(wire.Bytes), len(wire.Bytes))
}
