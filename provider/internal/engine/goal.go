package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/locate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// goalEngine deploys migrations, and then reports how the database differs from the schema that they should arrive at.
type goalEngine struct {
	builtin
	goal *push.Push
}

// withGoal adds the comparison to a deploy whose source also has a schema.
func withGoal(deploy builtin) (Engine, error) {
	o := deploy.options
	if !o.Source.HasSchema() || o.Repair != nil {
		return deploy, nil
	}
	options := o.Source.PlanOptions(o.Settings)
	options.CheckDrops = nil
	options.External.Tables = append(slices.Clip(options.External.Tables), formats.HistoryTable(o.Source.Folder, o.folderSettings()))
	goal, err := o.push(push.Options{Options: options})
	return goalEngine{deploy, goal}, err
}

func (e goalEngine) Apply(ctx context.Context, attempt *retry.Attempt, database *locate.Target) (Work, error) {
	work, err := e.builtin.Apply(ctx, attempt, database)
	if err != nil {
		return work, err
	}
	return e.compare(ctx, attempt, database, work), nil
}

// Plan compares only if nothing is pending, since the database is otherwise expected to differ.
func (e goalEngine) Plan(ctx context.Context, attempt *retry.Attempt, database *locate.Target) (Work, error) {
	work, err := e.builtin.Plan(ctx, attempt, database)
	if err != nil || len(work.Migrations) > 0 {
		return work, err
	}
	return e.compare(ctx, attempt, database, work), nil
}

// compare never fails, since the migrations have been applied whatever it finds.
func (e goalEngine) compare(ctx context.Context, attempt *retry.Attempt, database *locate.Target, work Work) Work {
	var differences []program.Change
	// The scripts may have changed their own session's role, search path or database.
	db, err := attempt.Connect(ctx, database.Connect)
	if err == nil {
		defer db.Close(ctx)
		differences, err = e.goal.Differences(ctx, db)
	}
	if err != nil {
		work.Warnings = append(work.Warnings, advice.New("The database was not compared with the schema: %s", failure.From(err).Reason()))
	}
	if len(differences) > 0 {
		work.Warnings = append(work.Warnings, advice.New("The database differs from the schema: a migration is missing, or it was changed "+
			"by hand. To arrive at the schema, a migration would have to:%s", program.ListChanges(differences)))
	}
	for _, difference := range differences {
		work.Drift = append(work.Drift, "-- to match the schema: "+strings.Join(strings.Fields(difference.String()), " "))
	}
	return work
}
