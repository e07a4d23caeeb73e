// Package sqlmask takes passwords out of users' SQL, and out of messages that quote it.
//
// It masks what the SQL itself marks as a password: the value of a PASSWORD or IDENTIFIED clause, that of a connection
// string, and whatever dynamic SQL puts in those places. The rows of a table are shown as they are.
package sqlmask

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Mask stands in the place of a password.
const Mask = "[secret]"

const (
	// maxChain is the number of variables through which a password is followed back.
	maxChain = 4
	// shortestPart is the length from which a part of a password is masked too, where a server quotes SQL.
	shortestPart = 6
)

// globalScope is the scope of routines, settings, columns and MySQL's user variables. A local variable's scope is its routine.
const globalScope = ""

// Masker knows the passwords of some scripts.
type Masker struct {
	syntax sqlscan.Dialect
	// sources are the names through which a password reaches dynamic SQL, in lower case, by their scope.
	sources map[string]map[string]bool
	// sourceCount is their number, over all scopes.
	sourceCount int
	passwords   map[string]bool
}

// New reads the scripts together, since one may call a routine of another's with a password.
func New(syntax sqlscan.Dialect, scripts ...string) *Masker {
	m := &Masker{syntax: syntax, sources: map[string]map[string]bool{globalScope: {}}, passwords: map[string]bool{}}
	for range maxChain {
		known := m.sourceCount
		for _, script := range scripts {
			m.read(script, position{})
		}
		if m.sourceCount == known {
			break
		}
	}
	return m
}

// SQL masks one of the scripts, or a statement of one. It copies only a text that has a password.
func (m *Masker) SQL(sql string) string { return apply(sql, m.read(sql, position{})) }

// Message masks a server's message about the scripts, which may repeat a password with nothing to mark it as one.
func (m *Masker) Message(text string) string {
	var edits []edit
	// All three servers quote the text of a syntax error after this word, and MySQL cuts it short.
	near := strings.Index(text, " near ")
	for password := range m.passwords {
		for at := range occurrences(text, password, strings.Index) {
			// Masking "pass" inside "password" would garble the message and give the secret away.
			if !wordAt(text, at-1) && !wordAt(text, at+len(password)) {
				edits = append(edits, masked(at, at+len(password)))
			}
		}
		for from := 0; near >= 0 && from+shortestPart <= len(password); from++ {
			for at := range occurrences(text[near:], password[from:from+shortestPart], strings.Index) {
				edits = append(edits, masked(near+at, near+at+shortestPart))
			}
		}
	}
	return apply(text, append(edits, inText(text, 0)...))
}

// edit replaces a part of a text.
type edit struct {
	start, end int
	text       string
}

func masked(start, end int) edit { return edit{start, end, Mask} }

// apply makes the edits. Those that overlap become one.
func apply(text string, edits []edit) string {
	if len(edits) == 0 {
		return text
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var edited strings.Builder
	edited.Grow(len(text) + len(edits)*len(Mask))
	done := 0
	for _, e := range edits {
		if e.start >= done {
			edited.WriteString(text[done:e.start])
			edited.WriteString(e.text)
		}
		done = max(done, e.end)
	}
	edited.WriteString(text[done:])
	return edited.String()
}

func shifted(edits []edit, by int) []edit {
	for i := range edits {
		edits[i].start += by
		edits[i].end += by
	}
	return edits
}

func wordAt(text string, at int) bool {
	if at < 0 || at >= len(text) {
		return false
	}
	c := text[at]
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80
}
