package migrate

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// RunnerCommand marks a Job. A function that does not know the name refuses the job, so an
// incompatible change takes a new one.
const RunnerCommand = "run/1"

// Job is a run that aws.runnerFunction does on a caller's behalf.
type Job struct {
	Command         string          `json:"command"`
	Planning        bool            `json:"planning"`
	Settings        json.RawMessage `json:"settings"`
	Source          string          `json:"source"`
	Record          Record          `json:"record"`
	PasswordChanged bool            `json:"passwordChanged"`
	Started         time.Time       `json:"started"`
	Repair          *Repair         `json:"repair,omitempty"`
}

// JobReply tells of failures too, so that their kind and the record reach the caller.
type JobReply struct {
	Summary
	Retries   []RetryNotice `json:"retries"`
	Premature bool          `json:"premature,omitempty"`
	// HintAsFlags and WarningsAsFlags are the command line's spelling, where that differs. A warning is keyed by its place.
	// A function of an earlier release sends neither.
	HintAsFlags     string         `json:"hintAsFlags,omitempty"`
	WarningsAsFlags map[int]string `json:"warningsAsFlags,omitempty"`
}

func newReply(summary Summary, retries []RetryNotice) JobReply {
	reply := JobReply{Summary: summary.Within(aws.MaxPayload), Retries: retries, WarningsAsFlags: map[int]string{}}
	if err := summary.Err(); err != nil {
		reply.Premature = failure.From(err).Premature
		if hint := summary.Error.Hint; hint.In(advice.Flags) != hint.String() {
			reply.HintAsFlags = hint.In(advice.Flags)
		}
	}
	for i, warning := range summary.Warnings {
		if warning.In(advice.Flags) != warning.String() {
			reply.WarningsAsFlags[i] = warning.In(advice.Flags)
		}
	}
	return reply
}

// restoreSpellings undoes what JSON did to the hint and the warnings, which is to keep only their first spelling.
func (r *JobReply) restoreSpellings() {
	if r.Error != nil {
		r.Error.Hint = advice.Either(r.Error.Hint.String(), cmp.Or(r.HintAsFlags, r.Error.Hint.String()))
	}
	for i, warning := range r.Warnings {
		r.Warnings[i] = advice.Either(warning.String(), cmp.Or(r.WarningsAsFlags[i], warning.String()))
	}
}

// credible keeps another function's {"status": "ok"} from passing for an applied schema.
func (r JobReply) credible() bool {
	if r.Error != nil {
		return r.Status == Pending || r.Status == Failed
	}
	return r.SchemaHash != "" && (r.Status == Applied || r.Status == InSync || r.Status == Changes)
}

// delegate has the runner function do the run. The function waits for the database, so the loop
// here retries only the call itself.
func (m *Migration) delegate(ctx context.Context, loop retry.Loop, planning bool) (Outcome, error) {
	var reply JobReply
	started := m.options.Clock.Now()
	tally, err := loop.Run(ctx, func(ctx context.Context, attempt *retry.Attempt) error {
		job, err := m.job(attempt, planning, started)
		if err == nil {
			err = m.open(ctx)
		}
		if err != nil {
			return err
		}
		m.report.Status("Running in the function " + m.settings.AWS.RunnerFunction)
		answer, err := m.cloud.account.Invoke(ctx, m.settings.AWS.RunnerFunction, job)
		if err == nil && (json.Unmarshal(answer, &reply) != nil || !reply.credible()) {
			return failure.New(failure.Permanent, "", "The function %s does not answer as dbmigrate-lambda does", m.settings.AWS.RunnerFunction)
		}
		return err
	})
	if err != nil {
		return m.conclude(Outcome{}, tally, err)
	}
	reply.restoreSpellings()
	for _, notice := range reply.Retries {
		loop.Observer.Retry(notice)
	}
	if err = reply.Err(); err != nil {
		failure.From(err).Premature = reply.Premature
	}
	m.snapshotID = reply.SnapshotID
	return m.conclude(reply.outcome(), retry.Tally{Count: max(reply.Count, tally.Count), LastAt: reply.LastAt}, err)
}

func (m *Migration) job(attempt *retry.Attempt, planning bool, started time.Time) ([]byte, error) {
	settings := m.settings
	// The function calls AWS as its own role, and has none of this machine's files.
	settings.AWS.RunnerFunction, settings.AWS.Profile, settings.AWS.AssumeRoleARN = "", "", ""
	settings.SchemaPath, settings.SchemaText = "", ""
	if authority, err := m.given.Authority(m.settings.home()); err == nil {
		settings.Connection.CACert = string(authority)
	}
	settings.Retry.Budget = max(attempt.Left(), time.Second).String()
	encoded, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	return json.Marshal(Job{
		Command: RunnerCommand, Planning: planning, Settings: encoded, Source: m.source.parcel(aws.MaxPayload),
		PasswordChanged: m.options.PasswordChanged,
		Record:          Record{Count: attempt.Number() - 1, SnapshotID: m.snapshotID}, Started: started, Repair: m.options.Repair,
	})
}

// Run does the job, in the function. defaults are the function's own settings.
func (j Job) Run(ctx context.Context, defaults Settings, options Options) JobReply {
	var values map[string]any
	// Whatever is not an object leaves no settings, which New reports.
	_ = json.Unmarshal(j.Settings, &values)
	settings, err := DecodeSettings(values)
	var source *Source
	if err == nil {
		source, err = OpenSnapshot(j.Source)
	}
	if err != nil {
		return newReply(Summarize(j.Planning, Outcome{Record: j.Record}, err), nil)
	}
	recorder := &retryRecorder{Reporter: newScrubber(settings, options.Reporter)}
	options.Reporter, options.Record, options.PasswordChanged, options.Started = recorder, j.Record, j.PasswordChanged, j.Started
	options.Repair = j.Repair
	summary := source.run(ctx, j.Planning, settings.OrDatabaseOf(defaults), options)
	return newReply(summary, recorder.notices)
}

type retryRecorder struct {
	Reporter
	notices []RetryNotice
}

func (r *retryRecorder) Retry(notice RetryNotice) {
	r.notices = append(r.notices, notice)
	r.Reporter.Retry(notice)
}
