package migrate

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

var notCreating = advice.Either("createDatabase is false", "--no-create-database was given")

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
		next := advice.Plain("A push will create it.")
		if !m.settings.createsDatabase() {
			next = advice.New("A push will fail unless something else creates it, as %s.", notCreating)
		}
		outcome.Warnings, outcome.DatabaseMissing = append(outcome.Warnings, advice.New("%s does not exist. %s", database, next)), true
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
	if m.options.Repair != nil {
		return nil, failure.From(err).WithHint("Check the name. A missing database has no history to repair.")
	}
	if !m.settings.createsDatabase() {
		return nil, failure.From(err).WithHint("Check the name, or create the database: %s.", notCreating)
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
		m.report.Warn(advice.New("%s did not exist, so it was created. If that name is a typo, drop it.", database))
	}
	return attempt.Connect(ctx, database.Connect)
}
