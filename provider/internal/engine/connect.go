package engine

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/locate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

var notCreating = advice.Either("createDatabase is false", "--no-create-database was given")

// connectOrCreate asks mayCreate before it makes a missing database.
func (o Options) connectOrCreate(
	ctx context.Context, attempt *retry.Attempt, database *locate.Target, mayCreate func() error,
) (session.Session, error) {
	db, err := attempt.Connect(ctx, database.Connect)
	if !failure.HasCode(err, failure.CodeNoDatabase) {
		return db, err
	}
	if o.Repair != nil {
		return nil, failure.From(err).WithHint("Check the name. A missing database has no history to repair.")
	}
	if !o.Settings.CreatesDatabase() {
		return nil, failure.From(err).WithHint("Check the name, or create the database: %s.", notCreating)
	}
	if err := mayCreate(); err != nil {
		return nil, err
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
		o.Report.Warn(advice.New("%s did not exist, so it was created. If that name is a typo, drop it.", database))
	}
	return attempt.Connect(ctx, database.Connect)
}
