package history

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// script is a migration that is being run.
type script struct {
	Migration
	statements []Statement
	// breaks are the statements before which the server has asked for a commit.
	breaks map[int]bool
	row    Row
	// done is how many statements have committed.
	done int
	// committing says that the latest write got as far as its COMMIT, so a finished row is this deploy's work.
	committing bool
	// witnessed is what is known about a lone statement, while the row says that it is in doubt.
	witnessed *testimony
}

type testimony struct {
	logs string
	done int
}

// step is the statements from one place up to another.
type step struct {
	from, to int
	// begin is the place of the script's own BEGIN or first Local statement, or else to.
	begin          int
	alone, discard bool
}

func (d *Deploy) parse(m Migration) (*script, error) {
	switch {
	case m.outlined():
		return nil, failure.New(failure.Permanent, "", "the script of migration %s is not at hand", m.Name)
	case !utf8.ValidString(m.Script), strings.Contains(m.Script, "\x00"):
		return nil, failure.New(failure.Permanent, "", "migration %s is not UTF-8 text, so it was not run", m.Name).
			WithHint("Save its migration.sql as UTF-8.")
	}
	statements, err := d.dialect.Split(strings.TrimPrefix(m.Script, bom))
	if err != nil {
		return nil, failure.New(failure.Permanent, codeFailed, "migration %s was not run: %v", m.Name, err)
	}
	return &script{Migration: m, statements: statements, breaks: map[int]bool{}}, nil
}

// next groups statements as a server does that is sent a whole script: all up to a COMMIT or a
// ROLLBACK is one transaction, even what comes before the BEGIN.
func (s *script) next() step {
	from, begin := s.done, len(s.statements)
	until := func(to int) step { return step{from: from, to: to, begin: min(begin, to)} }
	for i := from; i < len(s.statements); i++ {
		statement, explicit := s.statements[i], begin < i
		switch {
		case statement.Role == Commit, statement.Role == Rollback:
			found := until(i + 1)
			found.discard = statement.Role == Rollback
			return found
		case explicit:
		case i > from && (s.breaks[i] || statement.Role == Alone || statement.Role == Begin && statement.Early):
			return until(i)
		case statement.Role == Alone:
			return step{from: i, to: i + 1, alone: true}
		case statement.Role == Begin, statement.Local:
			begin = i
		}
	}
	return until(len(s.statements))
}

// atomic reports whether the whole script can run in the transaction that holds the lock.
func (s *script) atomic() bool {
	first := s.next()
	return first.from == 0 && first.to == len(s.statements) && !first.alone && !first.discard &&
		!slices.ContainsFunc(s.statements, func(statement Statement) bool { return statement.Early })
}

// regroup applies a remedy to a rejected statement, and reports whether that changed the step.
// A transaction that the script asked for is never broken up.
func (s *script) regroup(failed step, at int, remedy Remedy) bool {
	switch {
	case remedy == RunAlone && at < failed.begin:
		s.statements[at].Role = Alone
	case remedy == CommitFirst && min(at, failed.begin) > failed.from:
		s.breaks[min(at, failed.begin)] = true
	default:
		return false
	}
	return true
}

// lingersAt is the place of the first committed statement that left something in its connection, or -1.
func (s *script) lingersAt() int {
	return slices.IndexFunc(s.statements[:s.done], func(statement Statement) bool { return statement.Lingers })
}

// settings are those of at least the scope that the committed statements have made.
func (s *script) settings(scope Scope) []Statement {
	var made []Statement
	kept := 0
	for _, statement := range s.statements[:s.done] {
		switch {
		case statement.Role == Rollback:
			made = made[:kept]
		case statement.Scope >= scope, statement.Lingers && scope == ForScript:
			made = append(made, statement)
		case statement.Role == Commit, statement.Role == Alone:
			kept = len(made)
		}
	}
	return made
}
