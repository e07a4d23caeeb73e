package history

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Prisma's codes.
const (
	codeNotEmpty       = "P3005"
	codeAlreadyApplied = "P3008"
	codeEarlierFailure = "P3009"
	codeNeverApplied   = "P3011"
	codeNotFailed      = "P3012"
	codeNotFound       = "P3017"
	codeFailed         = "P3018"
)

const (
	nameHint = "Give the whole name of the migration's folder, such as 20240101120000_init."
	// pausedFormat starts the logs of a row from which any later deploy may go on.
	pausedFormat = "dbmigrate has committed the first %d statements,"
	// quoteLimit is the most characters of a statement that a message shows.
	quoteLimit = 400
)

func needsBaseline() error {
	return failure.New(failure.Permanent, codeNotEmpty, "the database has tables but no migration history, so nothing was changed").
		WithHint("Check that it is the right database. Then set %s to the last migration that it already has.", input.Baseline)
}

func (d *Deploy) baselineNote(tense string) string {
	return fmt.Sprintf("The migrations up to %s %s recorded as applied, without being run.", d.options.Baseline, tense)
}

func (d *Deploy) earlierFailure(rows []Row) error {
	message := "the history has a migration that failed or was cut short, so no more will be applied"
	for _, row := range rows {
		message += "\n  " + row.Name
		if logs := strings.TrimSpace(row.Logs); logs != "" {
			message += indented(d.mask.message(logs), "    ", 4*quoteLimit)
		}
	}
	return failure.New(failure.Permanent, codeEarlierFailure, "%s", message).
		WithHint("If a deploy is still running, wait for it. Otherwise see what the migration left in the database.\n%s", repairHint(rows[0].Name))
}

func repairHint(name string) string {
	return fmt.Sprintf("To run it again, undo what it did, then:   dbmigrate resolve --rolled-back %[1]q\n"+
		"Or finish it by hand, then:                dbmigrate resolve --applied %[1]q", name)
}

func indented(text, indent string, limit int) string {
	if short := firstCharacters(text, limit); short != text {
		text = short + " ..."
	}
	return strings.NewReplacer("\r\n", "\n"+indent, "\r", "\n"+indent, "\n", "\n"+indent).Replace("\n" + text)
}

func (s *script) locate(at int) string { return fmt.Sprintf("line %d", s.statements.at(at).Line) }

// rejected names the line that the server points at.
func (s *script) rejected(at int, rejection *session.Error, cause error) *scriptFailure {
	statement := s.statements.at(at)
	line := statement.Line + sqlscan.CountLineEnds(firstCharacters(statement.SQL, rejection.Position-1))
	if statement.Copy != nil && rejection.CopyLine > 0 {
		line = statement.Copy.Line + rejection.CopyLine - 1
	}
	return &scriptFailure{script: s, where: fmt.Sprintf("line %d", line), statement: statement.SQL, cause: cause}
}

func firstCharacters(text string, count int) string {
	for offset := range text {
		if count--; count < 0 {
			return text[:offset]
		}
	}
	return text
}

func (s *script) paused(done int) string {
	return fmt.Sprintf(pausedFormat+" and nothing from %s on.", done, s.locate(done))
}

func (s *script) committed() string {
	switch s.done {
	case 0:
		return "Nothing else of the script was committed."
	case s.statements.count:
		return "All of the script was committed."
	}
	return fmt.Sprintf("The statements before %s were committed, and the later ones were not.", s.locate(s.done))
}

func (s *script) inDoubt() string {
	return fmt.Sprintf("The statement at %s runs outside a transaction. It may have finished, failed halfway, or still be running:%s\n%s",
		s.locate(s.done), s.mask.quote(s.statements.at(s.done).SQL), s.committed())
}

func (s *script) unknownOutcome(cause error) error {
	return failure.New(failure.Permanent, codeFailed, "migration %s was cut short, and will not be run again blindly: %s",
		s.Name, s.mask.message(failure.From(cause).Message)).WithDetail("%s", s.inDoubt()).
		WithHint("See what became of the statement.\n%s", repairHint(s.Name))
}

func (s *script) stateLost() error {
	return failure.New(failure.Permanent, codeFailed,
		"migration %s was cut short, and can't go on: what the statement at line %d set was lost with its connection.",
		s.Name, s.lingering.Line).WithDetail("%s", s.committed()).WithHint("%s", repairHint(s.Name))
}

// interrupted names the migration in an error that is not its script's fault.
func (s *script) interrupted(err error) error {
	named := *failure.From(err)
	named.Message = s.mask.message(named.Message)
	named.WithDetail("That was in migration %s.", s.Name)
	if s.done > 0 && s.done < s.statements.count {
		named.Detail += " The statements before " + s.locate(s.done) + " were committed."
	}
	return &named
}

// permanentRejection does not blame a script for a statement that we cancelled.
func permanentRejection(ctx context.Context, err error) *session.Error {
	if rejection, ok := errors.AsType[*session.Error](err); ok && ctx.Err() == nil && failure.From(err).Kind == failure.Permanent {
		return rejection
	}
	return nil
}

// scriptFailure is the server's rejection of a script, which the history has yet to be told of.
type scriptFailure struct {
	script           *script
	where, statement string
	alone            bool
	cause            error
}

func (f *scriptFailure) Error() string { return f.logs() }

func (f *scriptFailure) untouched() bool { return f.script.done == 0 && !f.alone }

func (f *scriptFailure) logs() string {
	text := fmt.Sprintf("migration %s failed at %s: %s", f.script.Name, f.where, f.script.mask.message(failure.From(f.cause).Message))
	if f.statement != "" {
		text += f.script.mask.quote(f.statement)
	}
	switch {
	case f.untouched():
		return text + "\nThe script was rolled back, and changed nothing."
	case f.alone:
		text += "\nThat statement ran outside a transaction, so it may have left something, such as an invalid index or a part of its work."
	}
	return text + "\n" + f.script.committed()
}

// explain is given the error, if any, of recording the failure.
func (f *scriptFailure) explain(unrecorded error) error {
	explained := failure.New(failure.Permanent, codeFailed, "%s", f.logs())
	explained.Cause = f.cause
	switch {
	case unrecorded != nil && f.untouched():
		return explained.WithHint("Fix the script or the data, and deploy again.")
	case f.untouched():
		return explained.WithHint("Fix the script or the data. Then, before you deploy again:   dbmigrate resolve --rolled-back %q", f.script.Name)
	}
	return explained.WithHint("%s", repairHint(f.script.Name))
}
