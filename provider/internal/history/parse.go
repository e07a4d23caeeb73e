package history

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// otherLineEnds end a line in some editors, but a comment on no server.
const otherLineEnds = "\u0085\u2028\u2029"

// parse splits a script, and refuses one that the session could not run to its end.
func (d *Deploy) parse(db session.Session, m Migration) (*script, error) {
	if m.outlined() {
		return nil, failure.New(failure.Permanent, "", "the script of migration %s is not at hand", m.Name)
	}
	if strings.Contains(m.Script, "\x00") {
		return nil, notText(m)
	}
	copies := db.Traits().CopyFrom != nil
	statements, err := listStatements(d.dialect.Split(m.Script), func(statement Statement) error {
		switch {
		case !utf8.ValidString(statement.SQL), statement.Copy != nil && !utf8.ValidString(statement.Copy.Rows):
			return notText(m)
		case statement.Copy != nil && !copies:
			return failure.New(failure.Permanent, codeFailed, "migration %s was not run: line %d has a COPY FROM stdin, "+
				"which the Data API cannot feed", m.Name, statement.Line).
				WithHint("Make the dump with pg_dump --inserts, or deploy over a connection, as %s does.", input.RunnerFunction)
		}
		return nil
	})
	if err == nil && statements.count == 0 && strings.ContainsAny(m.Script, otherLineEnds) && strings.Contains(m.Script, ";") {
		err = errors.New("its lines end with a Unicode separator, so all of it reads as one comment. Save it with LF line ends")
	}
	if _, worded := errors.AsType[*failure.Error](err); err != nil && !worded {
		err = failure.New(failure.Permanent, codeFailed, "migration %s was not run: %v", m.Name, err)
	}
	if err != nil {
		return nil, err
	}
	return &script{Migration: m, statements: statements, mask: d.mask, breaks: map[int]bool{}, lone: map[int]bool{}}, nil
}

// checkScripts finds a script that cannot run, before any does. It passes over those that an outline lacks.
// It returns the first, which need not be split again.
func (d *Deploy) checkScripts(db session.Session, pending []Migration) (first *script, err error) {
	for _, m := range pending {
		if m.outlined() {
			continue
		}
		s, err := d.parse(db, m)
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, s)
	}
	return first, nil
}

func notText(m Migration) error {
	return failure.New(failure.Permanent, "", "migration %s is not UTF-8, nor UTF-16 with a byte order mark, so it was not run", m.Name).
		WithHint("Save its migration.sql as UTF-8. For a dump, use pg_dump --encoding=UTF8, or mysqldump --hex-blob.")
}
