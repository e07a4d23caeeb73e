package provider

import (
	"cmp"
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// DatabaseMigrationState holds the resource's outputs. Stored states are decoded strictly, so a
// new output must be optional, and none may be removed.
type DatabaseMigrationState struct {
	Status            Status     `pulumi:"status"`
	AttemptCount      int        `pulumi:"attemptCount"`
	LastAttemptAt     string     `pulumi:"lastAttemptAt"`
	LastError         *string    `pulumi:"lastError,optional"`
	LastErrorKind     *ErrorKind `pulumi:"lastErrorKind,optional"`
	SchemaHash        string     `pulumi:"schemaHash"`
	Statements        []string   `pulumi:"statements,optional"`
	AppliedMigrations []string   `pulumi:"appliedMigrations,optional"`
	Drift             []string   `pulumi:"drift,optional"`
	SnapshotID        *string    `pulumi:"snapshotId,optional"`
	AppliedSchema     string     `pulumi:"appliedSchema,optional" provider:"secret"`
}

// Annotate describes the outputs.
func (s *DatabaseMigrationState) Annotate(a infer.Annotator) {
	a.Describe(&s.Status, "How the last run ended.")
	a.Describe(&s.AttemptCount, "The attempts that the last change took, counted across `pulumi up` runs until it is applied.")
	a.Describe(&s.LastAttemptAt, "When the last attempt began, in RFC 3339 form and UTC.")
	a.Describe(&s.LastError, "Why the last attempt failed, with the user, host and port of `databaseUrl` masked. "+
		"Absent once the change is applied.")
	a.Describe(&s.LastErrorKind, "The kind of `lastError`.")
	a.Describe(&s.SchemaHash, "A hash of the applied schema's content. Pass it to a resource that must deploy after each schema change. "+
		"Empty while a failed push has left the database between two schemas.")
	a.Describe(&s.Statements, "The SQL that the last run applied. It is secret only if it quotes a secret input. "+
		"Passwords in scripts are masked. "+
		"A long list is cut short, and then ends with a count of the rest.")
	a.Describe(&s.AppliedMigrations, "The migrations that the last run applied, cut short like `statements`.")
	a.Describe(&s.Drift, "What the last refresh found: the SQL that would undo it, or the missing, failed and edited migrations "+
		"and the differences from `schemaPath`. "+
		"Cut short like `statements`.")
	a.Describe(&s.SnapshotID,
		"The cluster snapshot that `aws.snapshotBeforeDataLoss` took for the last change. Absent if that change lost nothing.")
	a.Describe(&s.AppliedSchema, "The provider's compressed copy of the applied schema, for refresh and estimates. Its format is private.")
}

// Status says how a run ended.
type Status string

// The statuses.
const (
	Applied Status = "applied"
	Pending Status = "pending"
	Failed  Status = "failed"
)

// Values lists the statuses.
func (Status) Values() []infer.EnumValue[Status] {
	return []infer.EnumValue[Status]{
		{Name: "Applied", Value: Applied, Description: "The database has the schema."},
		{Name: "Pending", Value: Pending, Description: "The retries ran out, or the run was stopped. The next `pulumi up` resumes."},
		{Name: "Failed", Value: Failed, Description: "Something needs a fix or an approval."},
	}
}

// ErrorKind is a failure.Kind under its public name.
type ErrorKind string

// Values lists the kinds.
func (ErrorKind) Values() []infer.EnumValue[ErrorKind] {
	return []infer.EnumValue[ErrorKind]{
		{Name: "Transient", Value: ErrorKind(failure.Transient), Description: "It may pass by itself, so it is retried."},
		{Name: "Permanent", Value: ErrorKind(failure.Permanent), Description: "It needs a fix, so it is not retried."},
		{Name: "Forbidden", Value: ErrorKind(failure.Forbidden), Description: "The change would lose data, block, or go beyond its plan."},
	}
}

// unfinished is the record to carry on from. An applied change leaves none.
func (s DatabaseMigrationState) unfinished() migrate.Record {
	if s.Status == Applied {
		return migrate.Record{}
	}
	lastAt, _ := time.Parse(time.RFC3339, s.LastAttemptAt)
	record := migrate.Record{Count: s.AttemptCount, LastAt: lastAt}
	if s.SnapshotID != nil {
		record.SnapshotID = *s.SnapshotID
	}
	return record
}

// applied opens the source that was last applied, and returns nil if there is none. One that cannot be read is only a warning,
// unless onDrift depends on it. The update stores a new one.
func (s DatabaseMigrationState) applied(given settings.Settings, log reporter) (*source.Source, error) {
	if s.AppliedSchema == "" {
		return nil, nil
	}
	previous, err := source.Open(s.AppliedSchema)
	if err != nil && cmp.Or(given.OnDrift, settings.OnDriftRevert) == settings.OnDriftRevert {
		log.Warn(advice.Plain(err.Error()))
		return nil, nil
	}
	return previous, err
}

func appliedState(from *source.Source, outcome migrate.Outcome) DatabaseMigrationState {
	return DatabaseMigrationState{
		Status:            Applied,
		AttemptCount:      outcome.Record.Count,
		LastAttemptAt:     timestamp(outcome.Record.LastAt),
		SchemaHash:        from.Hash(),
		Statements:        bounded(outcome.Statements),
		AppliedMigrations: bounded(outcome.Migrations),
		SnapshotID:        optional(outcome.Record.SnapshotID),
		AppliedSchema:     from.Stored(),
	}
}

// afterFailure keeps the old schema and hash. A refresh makes Pulumi forget that the resource
// failed, and then only this state says that there is work left.
func (s DatabaseMigrationState) afterFailure(outcome migrate.Outcome, cause *failure.Error) DatabaseMigrationState {
	record := outcome.Record
	s.Status = Failed
	if cause.Kind == failure.Transient {
		s.Status = Pending
	}
	if outcome.Partial {
		// The database is between two schemas, so the hash claims neither. The old schema stays, to tell the edit from drift.
		s.SchemaHash = ""
	}
	s.AttemptCount, s.LastAttemptAt = record.Count, timestamp(record.LastAt)
	s.LastError, s.LastErrorKind = new(program.Clipped(cause.Reason(), maxTextBytes)), new(ErrorKind(cause.Kind))
	s.Statements, s.AppliedMigrations, s.SnapshotID = nil, bounded(outcome.Migrations), optional(record.SnapshotID)
	return s
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func timestamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339)
}

// Pulumi writes the whole state after every step of a deployment, so ours stays small.
const (
	maxTextBytes = 4 << 10
	maxListBytes = 32 << 10
)

func bounded(statements []string) []string {
	return migrate.Bounded(statements, maxTextBytes, maxListBytes)
}
