package provider

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate/local"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

// preview shows the SQL that a change would run. Pulumi is told that the outputs are unknown.
func preview(ctx context.Context, given settings.Settings, old state) error {
	log, facts := newReporter(ctx), factsOf(ctx)
	if facts.schemaUnknown() {
		log.Info("The schema is not known yet, so there is no SQL to show.")
		return nil
	}
	if given.UsesPrisma() {
		log.Info("The project's Prisma CLI will run. With that engine there is no SQL to show.")
		return nil
	}
	from, err := source.Load(facts.assumeLists(given))
	if err != nil {
		return err
	}
	var previous *source.Source
	if old.AppliedSchema != "" {
		if previous, err = source.Open(old.AppliedSchema); err != nil {
			// Only estimates need it, and the update stores a new one.
			log.Warn(advice.Plain(err.Error()))
		}
	}
	outcome, err := planOrEstimate(ctx, given, from, previous, old.Status == Applied, log)
	if err == nil || len(outcome.Statements) > 0 {
		log.Info(describePlan(outcome))
	}
	return err
}

func planOrEstimate(
	ctx context.Context, given settings.Settings, from, previous *source.Source, applied bool, log reporter,
) (migrate.Outcome, error) {
	facts := factsOf(ctx)
	options := migrate.Options{
		Reporter: log, OpenFile: local.OpenFile,
		PasswordChanged: facts.passwordChanged(given), LoginHasWorked: applied && facts.sameLogin(given),
	}
	// An unknown input reads as its zero value, with which a plan could ask the wrong database or
	// refuse an approved loss. Only triggers have no bearing on it.
	unknown := slices.DeleteFunc(slices.Clone(facts.unknown),
		func(path string) bool { return strings.HasPrefix(path, input.Triggers.Name) })
	if len(unknown) > 0 {
		return migrate.Estimate(given, from, previous, unknown[0]+" is not known yet", options)
	}
	migration, err := migrate.New(given, from, options)
	if err != nil {
		return migrate.Outcome{}, err
	}
	return migration.Preview(ctx, previous)
}

func describePlan(outcome migrate.Outcome) string {
	text := "No statements to run."
	if len(outcome.Statements) > 0 {
		text = workCount(outcome) + " to run:\n" + script(outcome.Statements)
	}
	return strings.TrimSpace(outcome.Estimated + "\n" + text)
}
