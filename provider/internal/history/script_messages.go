package history

import (
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

func (s *script) lineOf(index int) string { return fmt.Sprintf("line %d", s.statements.at(index).Line) }

// progressNote is the note for a script of which so many statements have committed.
func (s *script) progressNote(committed int) Note {
	if committed == s.statements.count {
		return Note{Stage: Finished, Committed: committed}
	}
	// The text starts as version 1's did, so that version can also go on from it.
	text := fmt.Sprintf(version1Paused+" and nothing from %s on.", committed, s.lineOf(committed))
	return Note{Stage: Paused, Committed: committed, Text: text}
}

func (s *script) runningNote() Note {
	text := fmt.Sprintf("The statement at %s runs outside a transaction. It may have finished, failed halfway, or still be running:%s\n%s",
		s.lineOf(s.committed), s.mask.quote(s.statements.at(s.committed).SQL), s.whatCommitted())
	return Note{Stage: Running, Committed: s.committed, Text: text}
}

func (s *script) whatCommitted() string {
	switch s.committed {
	case 0:
		return "Nothing else of the script was committed."
	case s.statements.count:
		return "All of the script was committed."
	}
	return fmt.Sprintf("The statements before %s were committed, and the later ones were not.", s.lineOf(s.committed))
}

// repairHint is for a script that has run in part. Without a record, nothing stops the next deploy from starting it again.
func (s *script) repairHint() advice.Text {
	if s.recordExists {
		return repairHint(s.Name)
	}
	return advice.New("The history has no record of it, so undo what it did before you deploy again.\n"+
		"Or finish it by hand, then:   dbmigrate resolve --applied %q", s.Name)
}

func (s *script) cutShort(cause error) *failure.Error {
	return failure.New(failure.Permanent, codeFailed, "migration %s was cut short, and will not be run again blindly: %s",
		s.Name, s.mask.message(failure.From(cause).Message))
}

// unknownOutcome is the failure of a statement outside a transaction that got no answer.
func (s *script) unknownOutcome(cause error) error {
	return s.cutShort(cause).WithDetail("%s", s.runningNote().Text).WithHint("See what became of the statement.\n%s", s.repairHint())
}

// unknownCommit is the failure of a commit that got no answer, and of which the history can say nothing.
func (s *script) unknownCommit(sent step, cause error) error {
	return s.cutShort(cause).
		WithDetail("The transaction from %s to %s may or may not have committed.", s.lineOf(sent.from), s.lineOf(sent.to-1)).
		WithHint("See what became of the transaction.\n%s", s.repairHint())
}

func (s *script) stateLost() error {
	return failure.New(failure.Permanent, codeFailed,
		"migration %s was cut short, and can't go on: what the statement at line %d set was lost with its connection.",
		s.Name, s.firstState.Line).WithDetail("%s", s.whatCommitted()).WithHint("%s", s.repairHint())
}

// interrupted names the migration in an error that is not its script's fault.
func (s *script) interrupted(err error) error {
	named := *failure.From(err)
	named.Message = s.mask.message(named.Message)
	where := "That was in migration " + s.Name + "."
	if s.committed > 0 && s.committed < s.statements.count {
		where += " The statements before " + s.lineOf(s.committed) + " were committed."
	}
	return named.WithDetail("%s", where)
}

// scriptFailure is the server's rejection of a script, which has yet to be recorded in the history.
type scriptFailure struct {
	script           *script
	where, statement string
	// mayHaveLeftWork says that the statement ran outside a transaction, and is not known to be all or nothing.
	mayHaveLeftWork bool
	// inTransaction says that it ran in a transaction, and partlyRolledBack that the database has tables whose changes no rollback undoes.
	inTransaction, partlyRolledBack bool
	cause                           error
}

// rejected names the line that the server points at, which may be within the statement or among its COPY rows.
func (s *script) rejected(at int, rejection *session.Error, cause error) *scriptFailure {
	statement := s.statements.at(at)
	line := statement.Line + sqlscan.CountLineEnds(firstCharacters(statement.SQL, rejection.Position-1))
	if statement.Copy != nil && rejection.CopyLine > 0 {
		line = statement.Copy.Line + rejection.CopyLine - 1
	}
	return &scriptFailure{script: s, where: fmt.Sprintf("line %d", line), statement: statement.SQL, cause: cause}
}

func (f *scriptFailure) Error() string { return f.note().Text }

func (f *scriptFailure) note() Note {
	s := f.script
	text := fmt.Sprintf("migration %s failed at %s: %s", s.Name, f.where, s.mask.message(failure.From(f.cause).Message))
	if f.statement != "" {
		text += s.mask.quote(f.statement)
	}
	if f.mayHaveLeftWork {
		text += "\nThat statement ran outside a transaction, so it may have left something, such as an invalid index or a part of its work."
	} else if f.partlyRolledBack {
		text += "\nIts transaction was rolled back, but this database has tables, such as MyISAM's, that keep what was written to them."
	} else if s.committed == 0 {
		return Note{Stage: FailedCleanly, Text: text + changedNothing}
	}
	return Note{Stage: Failed, Committed: s.committed, Text: text + "\n" + s.whatCommitted()}
}

// explain words the failure for the user.
func (f *scriptFailure) explain() error {
	note := f.note()
	explained := failure.New(failure.Permanent, codeFailed, "%s", note.Text)
	if explained.Cause = f.cause; note.Stage == Failed {
		return explained.WithHint("%s", f.script.repairHint())
	}
	return explained.WithHint("Fix the script or the data, and deploy again.")
}
