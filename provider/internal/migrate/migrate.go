// Package migrate is the one use case behind every front: bring a database to a schema, waiting
// for it if it sleeps.
//
// A front checks its inputs with [Settings.Validate], reads the schema with [Load], and calls a
// method of the [Migration] that [New] returns. When the connection is not known yet, it calls
// [Estimate] instead. Every error is a *failure.Error, and no error or message holds a secret.
package migrate

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Options hold what a front knows beyond the settings. The zero value works.
type Options struct {
	// Reporter receives progress. Nil discards it.
	Reporter Reporter
	// Record is that of an earlier, unfinished run of the same change. Its count is carried on,
	// and takes nothing from this run's maxAttempts.
	Record Record
	// PasswordChanged says that this update also changes the password. Apply and Plan then bear
	// with a rejected password for a short while, and Preview does not connect.
	PasswordChanged bool
	// Started is when the change began, for a front whose runs keep no Record. It defaults to now.
	Started time.Time
	// Repair, if set, is all that Apply does. It needs a source of migrations.
	Repair *Repair

	// Clock, Jitter and Dial default to the system's. Jitter returns a number in [0, 1).
	Clock  retry.Clock
	Jitter func() float64
	Dial   Dialer
	// OpenFile is the way to a SQLite database. Without it, there is none.
	OpenFile func(path string) Transport
}

// Record is the history of one change's attempts.
type Record struct {
	Count  int       `json:"attemptCount"`
	LastAt time.Time `json:"lastAttemptAt,omitzero"`
	// LastError and LastErrorKind are empty after a success.
	LastError     string       `json:"lastError,omitempty"`
	LastErrorKind failure.Kind `json:"lastErrorKind,omitempty"`
	// SnapshotID names the cluster snapshot taken before this change's approved loss.
	SnapshotID string `json:"snapshotId,omitempty"`
}

// Outcome is what a run did or would do. It comes back with an error too: Record is always
// filled in, and a forbidden plan has its Statements and Losses.
type Outcome struct {
	// Result's Warnings have already gone to the Reporter.
	push.Result
	Record Record
	// Migrations are those that a deploy applied, or would. Drift tells of the missing, failed
	// and edited ones in a plan.
	Migrations, Drift []string
	// SchemaHash is set by Run.
	SchemaHash string
	// DatabaseMissing is set when a plan is from nothing, because the database does not exist.
	DatabaseMissing bool
	// Estimated is empty for a plan made against the database. Otherwise it is a sentence that
	// says that this is an estimate, and why. It has not gone to the Reporter.
	Estimated string
}

// Migration is one schema and one database, ready to run.
type Migration struct {
	settings Settings
	source   *Source
	options  Options
	limits   limits
	provider psl.Provider
	backend  backend
	// One of engine and prisma is set.
	engine engine
	prisma *prismacli.Engine
	report *scrubber
	// given is the connection as far as the settings give it, and cloud supplies the rest.
	given      connection.Params
	cloud      cloud
	snapshotID string
	// target is where the last attempt found the database, and admitted says that it let us in.
	// Probes read both.
	target   atomic.Pointer[target]
	admitted atomic.Bool
}

// New checks the settings and the schema without connecting. It does not read the schema that
// the settings name, so source may be an opened snapshot whose files are gone.
func New(settings Settings, source *Source, options Options) (*Migration, error) {
	if options.Clock == nil {
		options.Clock = retry.SystemClock{}
	}
	m := &Migration{
		settings: settings, source: source, options: options,
		report: newScrubber(settings, options.Reporter), snapshotID: options.Record.SnapshotID,
	}
	if err := m.prepare(); err != nil {
		return nil, m.report.failure(err)
	}
	return m, nil
}

func (m *Migration) prepare() (err error) {
	if err = m.settings.runProblems().Err(); err != nil {
		return err
	}
	if err = m.chooseBackend(); err != nil {
		return err
	}
	m.limits, _ = m.settings.limits()
	if m.settings.UsesPrisma() && m.options.Repair != nil {
		return noPlan()
	} else if m.settings.UsesPrisma() {
		m.prisma, err = m.newPrisma()
	} else {
		m.engine, err = m.newEngine()
	}
	if err != nil {
		return err
	}
	return m.aim()
}

// resolve is that of the settings, with the port that the provider's servers use as the last resort.
func (m *Migration) resolve(fallbacks ...connection.Fields) (connection.Params, []connection.Problem) {
	return m.settings.resolve(append(fallbacks, connection.Fields{Port: connection.Defaults(string(m.provider)).Port})...)
}

// aim works out as much of the connection as takes no call to AWS.
func (m *Migration) aim() error {
	var problems []connection.Problem
	m.given, problems = m.resolve()
	if m.settings.Retry.ConnectTimeout == "" && m.given.ConnectTimeout > 0 {
		m.limits.ConnectTimeout = m.given.ConnectTimeout
	}
	if m.prisma == nil {
		for _, name := range m.given.Ignored {
			m.report.Warn("The URL's parameter " + name + " is not known, and has no effect.")
		}
	}
	if m.settings.AWS != (AWS{}) {
		return nil
	}
	fixed, err := m.newTarget(m.given)
	if m.settings.verbatim() && (err != nil || len(problems) > 0) {
		fixed, err = m.foreignTarget(), nil
	}
	m.target.Store(fixed)
	return err
}

// Apply brings the database to the source, under retries. A transient error means that the retries ran out or
// ctx ended, so that a later run may still succeed.
func (m *Migration) Apply(ctx context.Context) (Outcome, error) {
	if m.settings.AWS.RunnerFunction != "" {
		return m.delegate(ctx, m.loop(), false)
	}
	if m.prisma != nil {
		return m.run(ctx, m.loop(), m.applyWithPrisma)
	}
	return m.run(ctx, m.loop(), func(ctx context.Context, attempt *retry.Attempt, database *target) (Outcome, error) {
		db, err := m.connectOrCreate(ctx, attempt, database)
		if err != nil {
			return Outcome{}, err
		}
		defer db.Close(ctx)
		m.admitted.Store(true)
		return m.engine.apply(ctx, db)
	})
}

// Plan works out what Apply would do, under the same retries. It changes nothing: a missing
// database is planned from nothing, and not created.
func (m *Migration) Plan(ctx context.Context) (Outcome, error) {
	return m.planUnder(ctx, m.loop())
}

func (m *Migration) planUnder(ctx context.Context, loop retry.Loop) (Outcome, error) {
	if m.prisma != nil {
		return Outcome{}, noPlan()
	}
	if m.settings.AWS.RunnerFunction != "" {
		return m.delegate(ctx, loop, true)
	}
	return m.run(ctx, loop, m.plan)
}

func (m *Migration) plan(ctx context.Context, attempt *retry.Attempt, database *target) (Outcome, error) {
	db, err := attempt.Connect(ctx, database.Connect)
	if failure.HasCode(err, failure.CodeNoDatabase) {
		outcome, _, err := m.engine.estimate(&Source{})
		next := "A push will create it."
		if !m.settings.createsDatabase() {
			next = "A push will fail unless something else creates it, as createDatabase is false."
		}
		outcome.Warnings, outcome.DatabaseMissing = append(outcome.Warnings, database.String()+" does not exist. "+next), true
		return outcome, err
	}
	if err != nil {
		return Outcome{}, err
	}
	defer db.Close(ctx)
	return m.engine.plan(ctx, db)
}

func (m *Migration) connectOrCreate(ctx context.Context, attempt *retry.Attempt, database *target) (session.Session, error) {
	db, err := attempt.Connect(ctx, database.Connect)
	if !failure.HasCode(err, failure.CodeNoDatabase) {
		return db, err
	}
	if !m.settings.createsDatabase() {
		return nil, failure.From(err).WithHint("Check the name, or create the database: createDatabase is false.")
	}
	admin, err := attempt.Connect(ctx, database.ConnectToServer)
	if err != nil {
		return nil, err
	}
	created, err := database.Create(ctx, admin)
	admin.Close(ctx)
	if err != nil {
		return nil, err
	}
	if created {
		m.report.Warn(database.String() + " did not exist, so it was created. If that name is a typo, drop it.")
	}
	return attempt.Connect(ctx, database.Connect)
}
