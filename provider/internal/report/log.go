package report

import (
	"log/slog"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// Log is a Reporter that writes structured lines.
type Log struct{ *slog.Logger }

// Status implements Reporter.
func (l Log) Status(line string) { l.Info(line) }

// Retry implements Reporter.
func (l Log) Retry(notice retry.Notice) {
	l.Info(notice.String(), "attempt", notice.Attempt, "maxAttempts", notice.MaxAttempts,
		"delayMs", notice.Delay.Milliseconds(), "leftMs", notice.Left.Milliseconds(), "code", notice.Code)
}

// Countdown implements Reporter.
func (l Log) Countdown(notice retry.Notice) { l.Status(notice.String()) }

// Warn implements Reporter.
func (l Log) Warn(message advice.Text) { l.Logger.Warn(message.String()) }

// Output implements Reporter.
func (l Log) Output(line string) { l.Info(line, "from", "command") }
