package migrate

import "log/slog"

// Log is a Reporter that writes structured lines.
type Log struct{ *slog.Logger }

// Status implements Reporter.
func (l Log) Status(line string) { l.Info(line) }

// Retry implements Reporter.
func (l Log) Retry(notice RetryNotice) {
	l.Info(notice.String(), "attempt", notice.Attempt, "maxAttempts", notice.MaxAttempts,
		"delayMs", notice.Delay.Milliseconds(), "leftMs", notice.Left.Milliseconds(), "code", notice.Code)
}

// Warn implements Reporter.
func (l Log) Warn(message string) { l.Logger.Warn(message) }
