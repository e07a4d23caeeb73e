package cli

import (
	"encoding/json"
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
	var text strings.Builder
	if p.asJSON {
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(summary) // Plain values, going to memory.
	} else {
		for _, statement := range summary.Statements {
			text.WriteString(statement + ";\n")
		}
		defer p.Reporter.Status(lastWords(summary))
	}
	if text.Len() > 0 {
		if _, err := io.WriteString(p.stdout, text.String()); err != nil {
			p.Warn("can't write the result: " + err.Error())
			return exitFailed
		}
	}
	return exitCode(summary)
}

func lastWords(summary migrate.Summary) string {
	count := english.Plural(len(summary.Statements), "statement", "")
	switch {
	case summary.Error != nil:
		return summary.Err().Error()
	case summary.Status == migrate.Changes:
		return "A push would run " + count + "."
	case len(summary.Statements) == 0:
		return "The database is in sync with the schema."
	}
	return fmt.Sprintf("Applied %s on attempt %d.", count, summary.Count)
}
