package history

import (
	"sync"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlmask"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// masker keeps passwords out of everything that quotes a script: results, messages and the history's notes.
type masker struct {
	// folder reads the scripts only once something is to be shown. It reads the applied ones too, since a pending one may
	// hand a password to a routine of theirs.
	folder func() *sqlmask.Masker
	scrub  func(string) string
}

func newMasker(syntax sqlscan.Dialect, f *Folder, scrub func(string) string) masker {
	if scrub == nil {
		scrub = func(text string) string { return text }
	}
	return masker{scrub: scrub, folder: sync.OnceValue(func() *sqlmask.Masker {
		scripts := make([]string, len(f.Migrations))
		for i, m := range f.Migrations {
			scripts[i] = m.Script
		}
		return sqlmask.New(syntax, scripts...)
	})}
}

// sql masks a whole script or statement.
func (m masker) sql(sql string) string { return m.scrub(m.folder().SQL(sql)) }

// quote shortens a statement for a message. It masks first, since a part of a password would not be recognised.
func (m masker) quote(statement string) string { return indented(m.sql(statement), "  ", quoteLimit) }

// message masks what a server or an earlier deploy said, which may repeat a part of a script.
func (m masker) message(text string) string { return m.scrub(m.folder().Message(text)) }
