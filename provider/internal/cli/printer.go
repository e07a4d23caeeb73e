package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// printer puts results on standard output and progress on standard error.
type printer struct {
	stdout, stderr io.Writer
	// log is nil without --json.
	log      *slog.Logger
	last     string
	warnings []string
}

func newPrinter(asJSON bool, stdout, stderr io.Writer) *printer {
	p := &printer{stdout: stdout, stderr: stderr, warnings: []string{}}
	if asJSON {
		p.log = slog.New(slog.NewJSONHandler(stderr, nil))
	}
	return p
}

func (p *printer) Status(line string) { p.progress(line) }

func (p *printer) Retry(notice migrate.RetryNotice) {
	p.last = ""
	p.progress(notice.String(), "attempt", notice.Attempt, "maxAttempts", notice.MaxAttempts,
		"delayMs", notice.Delay.Milliseconds(), "leftMs", notice.Left.Milliseconds(), "code", notice.Code)
}

// progress skips repeats and countdowns: here every line lasts, so they would read as more retries.
func (p *printer) progress(line string, fields ...any) {
	subject, _, _ := strings.Cut(line, ", retrying in ")
	switch {
	case subject == p.last || line == "":
	case p.log != nil:
		p.log.Info(line, fields...)
	default:
		fmt.Fprintln(p.stderr, line)
	}
	p.last = subject
}

func (p *printer) Warn(message string) {
	p.warnings = append(p.warnings, message)
	if p.log != nil {
		p.log.Warn(message)
	} else {
		fmt.Fprintln(p.stderr, "warning:", message)
	}
}

// finish prints the report and returns the exit code.
func (p *printer) finish(r report) int {
	var text strings.Builder
	if p.log != nil {
		r.Warnings = p.warnings
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		_ = encoder.Encode(r) // Plain values, going to memory.
	} else {
		for _, statement := range r.Statements {
			text.WriteString(statement + ";\n")
		}
		defer fmt.Fprintln(p.stderr, summary(r))
	}
	if text.Len() == 0 {
		return r.exit
	}
	if _, err := io.WriteString(p.stdout, text.String()); err != nil {
		fmt.Fprintln(p.stderr, "can't write the result:", err)
		return exitFailed
	}
	return r.exit
}

func summary(r report) string {
	count := fmt.Sprintf("%d statements", len(r.Statements))
	if len(r.Statements) == 1 {
		count = "1 statement"
	}
	switch {
	case r.failure != nil:
		return r.failure.Error()
	case r.exit == exitChanges:
		return "A push would run " + count + "."
	case len(r.Statements) == 0:
		return "The database is in sync with the schema."
	}
	return fmt.Sprintf("Applied %s on attempt %d.", count, r.Count)
}
