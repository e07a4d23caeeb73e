package cli

import (
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// printer puts results on standard output and progress on standard error.
type printer struct {
	stdout io.Writer
	asJSON bool
	// Reporter writes to standard error.
	migrate.Reporter
	last string
	// success words a summary that has no error.
	success func(migrate.Summary) string
}

func newPrinter(asJSON bool, stdout, stderr io.Writer) *printer {
	p := &printer{stdout: stdout, asJSON: asJSON, Reporter: plainLines{stderr}}
	if asJSON {
		p.Reporter = migrate.Log{Logger: slog.New(slog.NewJSONHandler(stderr, nil))}
	}
	return p
}

// Status skips repeats and countdowns: here every line lasts, so they would read as more retries.
func (p *printer) Status(line string) {
	if subject(line) != p.last && line != "" {
		p.Reporter.Status(line)
	}
	p.last = subject(line)
}

func (p *printer) Retry(notice migrate.RetryNotice) {
	p.Reporter.Retry(notice)
	p.last = subject(notice.String())
}

func subject(line string) string {
	before, _, _ := strings.Cut(line, ", retrying in ")
	return before
}

type plainLines struct{ io.Writer }

func (w plainLines) Status(line string)               { fmt.Fprintln(w, line) }
func (w plainLines) Retry(notice migrate.RetryNotice) { fmt.Fprintln(w, notice) }
func (w plainLines) Warn(message string)              { fmt.Fprintln(w, "warning:", message) }

// finish prints the summary and returns the exit code.
func (p *printer) finish(summary migrate.Summary) int {
	if summary.Error != nil {
		summary.Error.Hint = inFlags(summary.Error.Hint)
	}
	var err error
	if p.asJSON {
		err = writeJSON(p.stdout, summary)
	} else {
		err = writeSQL(p.stdout, summary.Statements)
		defer p.Reporter.Status(p.lastWords(summary))
	}
	if err != nil {
		p.Warn("can't write the result: " + err.Error())
		return exitFailed
	}
	return exitCode(summary)
}

func (p *printer) lastWords(summary migrate.Summary) string {
	if summary.Error != nil {
		return summary.Err().Error()
	}
	return p.success(summary)
}

func success(summary migrate.Summary, settings migrate.Settings, repair *migrate.Repair) string {
	run, goal, count, noun := "push", "schema", len(summary.Statements), "statement"
	if settings.MigrationsPath != "" {
		run, goal, count, noun = "deploy", "migrations", len(summary.AppliedMigrations)+len(summary.PendingMigrations), "migration"
	}
	switch {
	case repair != nil && repair.Applied:
		return "Recorded " + repair.Migration + " as applied."
	case repair != nil:
		return "Recorded " + repair.Migration + " as rolled back."
	case summary.Status == migrate.Changes:
		return "A " + run + " would run " + english.Plural(count, noun, "") + "."
	case count == 0 && settings.UsesPrisma():
		return fmt.Sprintf("Prisma finished the %s on attempt %d.", run, summary.Count)
	case count == 0:
		return "The database is in sync with the " + goal + "."
	}
	return fmt.Sprintf("Applied %s on attempt %d.", english.Plural(count, noun, ""), summary.Count)
}
