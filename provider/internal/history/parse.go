package history

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
)

// Some editors end a line at one of otherLineEnds, but no server ends a comment there.
const otherLineEnds = "\u0085\u2028\u2029"

// parse splits a script, and refuses one that the session could not run to its end. It shows each statement to visit.
func (a *attempt) parse(m Migration, visit func(Statement)) (*script, error) {
	if m.lacksScript() {
		return nil, failure.New(failure.Permanent, "", "the script of migration %s is not at hand", m.Name)
	}
	if strings.Contains(m.Script, "\x00") {
		return nil, notText(m)
	}
	canCopy := a.db.Traits().CopyFrom != nil
	statements, err := listStatements(a.split(m), func(statement Statement) error {
		switch visit(statement); {
		case !utf8.ValidString(statement.SQL), statement.Copy != nil && !utf8.ValidString(statement.Copy.Rows):
			return notText(m)
		case statement.Copy != nil && !canCopy:
			return failure.New(failure.Permanent, codeFailed, "migration %s was not run: line %d has a COPY FROM stdin, "+
				"which the Data API cannot feed", m.Name, statement.Line).
				WithHint("Make the dump with pg_dump --inserts, or deploy over a connection, as %s does.", input.RunnerFunction)
		}
		return nil
	})
	if err == nil && statements.count == 0 && strings.ContainsAny(m.Script, otherLineEnds) && strings.Contains(m.Script, ";") {
		err = errors.New("its lines end with a Unicode separator, so all of it reads as one comment. Save it with LF line ends")
	}
	if _, classified := errors.AsType[*failure.Error](err); err != nil && !classified {
		err = failure.New(failure.Permanent, codeFailed, "migration %s was not run: %v", m.Name, err)
	}
	if err != nil {
		return nil, err
	}
	return &script{
		Pending: Pending{Migration: m}, statements: statements, mask: a.mask, commitBefore: map[int]bool{}, runAlone: map[int]bool{},
	}, nil
}

func (a *attempt) split(m Migration) Splitter {
	splitter := a.format.Split(m, func(sql string) Splitter { return a.dialect.Split(sql, a.table.Name) })
	if a.format.Transactions(m) == NoTransaction {
		return withoutTransaction{splitter}
	}
	return splitter
}

// checkScripts finds a script that cannot run, before any does. It skips those that an outline lacks.
// It returns the first script, so that it need not be split again, and what a review needs of each.
func (a *attempt) checkScripts(pending []Pending) (first *script, scripts []scriptreview.Script, err error) {
	for _, m := range pending {
		if m.lacksScript() {
			continue
		}
		kept := a.newExcerpt(m)
		s, err := a.parse(m.Migration, kept.add)
		if err != nil {
			return nil, nil, err
		}
		first, scripts = cmp.Or(first, s), append(scripts, kept.Script)
	}
	return first, scripts, nil
}

func notText(m Migration) error {
	return failure.New(failure.Permanent, "", "migration %s is not UTF-8, nor UTF-16 with a byte order mark, so it was not run", m.Name).
		WithHint("Save its script as UTF-8. For a dump, use pg_dump --encoding=UTF8, or mysqldump --hex-blob.")
}
