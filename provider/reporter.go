package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	p "github.com/pulumi/pulumi-go-provider"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/report"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// reporter shows progress in the resource's row, and leaves what must last in the diagnostics.
type reporter struct {
	log    p.Logger
	hidden secrets
}

var _ report.Reporter = reporter{}

// newReporter outlives ctx, since the final messages of a stopped run matter most.
func newReporter(ctx context.Context) reporter {
	return reporter{p.GetLogger(context.WithoutCancel(ctx)), factsOf(ctx).notInLogs}
}

func (r reporter) Status(line string)            { r.log.InfoStatus(r.hidden.mask(line)) }
func (r reporter) Retry(notice retry.Notice)     { r.Info(notice.String()) }
func (r reporter) Info(message string)           { r.log.Info(r.hidden.mask(message)) }
func (r reporter) Output(line string)            { r.Info(line) }
func (r reporter) Countdown(notice retry.Notice) { r.Status(notice.String()) }
func (r reporter) Warn(message advice.Text)      { r.log.Warning(r.hidden.mask(message.String())) }
func (r reporter) Error(message string)          { r.log.Error(r.hidden.mask(message)) }

// Ran keeps the statements in the update's log.
func (r reporter) Ran(ran program.Log) {
	r.Info(fmt.Sprintf("%s ran:\n%s", english.Plural(len(ran.Statements)+ran.More, "statement", ""), ran))
}

func script(statements []string) string { return strings.Join(statements, ";\n") + ";" }

func workCount(outcome migrate.Outcome) string {
	if len(outcome.Migrations) > 0 {
		return english.Plural(len(outcome.Migrations), "migration", "")
	}
	return english.Plural(len(outcome.Statements), "statement", "")
}
