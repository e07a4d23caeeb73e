package cli

import (
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
)

// The exit codes. Scripts depend on them.
const (
	exitDone      = 0
	exitFailed    = 1
	exitChanges   = 2
	exitForbidden = 3
	exitPending   = 4
)

// report is how a command ended, and what --json prints. Fields may be added, never changed.
type report struct {
	Status          string      `json:"status"`
	Statements      []string    `json:"statements"`
	Losses          []push.Loss `json:"losses"`
	Warnings        []string    `json:"warnings"`
	SchemaHash      string      `json:"schemaHash,omitempty"`
	DatabaseMissing bool        `json:"databaseMissing,omitempty"`
	migrate.Record
	Error *reportedError `json:"error,omitempty"`

	exit    int
	failure *failure.Error
}

type reportedError struct {
	Kind    failure.Kind `json:"kind"`
	Code    string       `json:"code,omitempty"`
	Message string       `json:"message"`
	Hint    string       `json:"hint,omitempty"`
}

func newReport(planning bool, outcome migrate.Outcome, err error) report {
	r := report{
		Statements:      append([]string{}, outcome.Statements...),
		Losses:          append([]push.Loss{}, outcome.Losses...),
		DatabaseMissing: outcome.DatabaseMissing,
		Record:          outcome.Record,
	}
	switch {
	case err != nil:
		r.fail(failure.From(err), planning)
	case !planning:
		r.Status, r.exit = "applied", exitDone
	case len(r.Statements) > 0 || r.DatabaseMissing:
		r.Status, r.exit = "changes", exitChanges
	default:
		r.Status, r.exit = "in-sync", exitDone
	}
	return r
}

func (r *report) fail(failed *failure.Error, planning bool) {
	failed.Hint = inFlags(failed.Hint)
	r.failure, r.Error = failed, &reportedError{failed.Kind, failed.Code, failed.Message, failed.Hint}
	r.Status, r.exit = "failed", exitFailed
	switch failed.Kind {
	case failure.Forbidden:
		r.exit = exitForbidden
	case failure.Transient:
		r.Status, r.exit = "pending", exitPending
	}
	if !planning {
		// A push lists only what it ran.
		r.Statements = []string{}
	}
}
