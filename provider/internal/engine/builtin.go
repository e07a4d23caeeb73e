package engine

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/locate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// builtin is an engine that works through a session of our own. It connects, and creates a missing database.
type builtin struct {
	sessionEngine
	options Options
}

var _ Planner = builtin{}

// sessionEngine is a push, or a deploy of migrations.
type sessionEngine interface {
	apply(context.Context, session.Session) (Work, error)
	plan(context.Context, session.Session) (Work, error)
	estimate(previous *source.Source) (Work, bool, error)
}

func (b builtin) Apply(ctx context.Context, attempt *retry.Attempt, database *locate.Target) (Work, error) {
	db, err := b.options.connectOrCreate(ctx, attempt, database, b.mayCreate)
	if err != nil {
		return Work{}, err
	}
	defer db.Close(ctx)
	b.options.LoggedIn()
	return b.apply(ctx, db)
}

func (b builtin) Estimate(previous *source.Source) (Work, bool, error) { return b.estimate(previous) }

func (b builtin) Plan(ctx context.Context, attempt *retry.Attempt, database *locate.Target) (Work, error) {
	db, err := attempt.Connect(ctx, database.Connect)
	if failure.HasCode(err, failure.CodeNoDatabase) {
		work, err := b.planFromNothing()
		next := advice.Plain("A push will create it.")
		if !b.options.Settings.CreatesDatabase() {
			next = advice.New("A push will fail unless something else creates it, as %s.", notCreating)
		}
		work.Warnings = append(work.Warnings, advice.New("%s does not exist. %s", database, next))
		return work, err
	}
	if err != nil {
		return Work{}, err
	}
	defer db.Close(ctx)
	return b.plan(ctx, db)
}

// mayCreate keeps a pinned run from creating a database that it may then not fill.
func (b builtin) mayCreate() (err error) {
	if len(b.options.limits().Pins) > 0 {
		_, err = b.planFromNothing()
	}
	return err
}

// planFromNothing is the plan for a database that does not exist.
func (b builtin) planFromNothing() (Work, error) {
	work, _, err := b.estimate(&source.Source{})
	if work.DatabaseMissing = true; err != nil {
		return work, err
	}
	work.Program.Changes = slices.Insert(work.Program.Changes, 0, program.CreateDatabase)
	return work, b.options.limits().CheckChanges(work.Program.Changes, "nothing was changed")
}
