package cli

import (
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// The exit codes. Scripts depend on them.
const (
	exitDone      = 0
	exitFailed    = 1
	exitChanges   = 2
	exitForbidden = 3
	exitPending   = 4
)

func exitCode(summary migrate.Summary) int {
	switch {
	case summary.Status == migrate.Changes:
		return exitChanges
	case summary.Status == migrate.Pending:
		return exitPending
	case summary.Error == nil:
		return exitDone
	case summary.Error.Kind == failure.Forbidden:
		return exitForbidden
	}
	return exitFailed
}
