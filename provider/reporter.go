package provider

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize/english"
	p "github.com/pulumi/pulumi-go-provider"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
)

// reporter shows progress in the resource's row, and leaves what must last in the diagnostics.
type reporter struct{ log p.Logger }

var _ migrate.Reporter = reporter{}

// newReporter outlives ctx, since the last words of a stopped run matter most.
func newReporter(ctx context.Context) reporter {
	return reporter{p.GetLogger(context.WithoutCancel(ctx))}
}

func (r reporter) Status(line string)               { r.log.InfoStatus(line) }
func (r reporter) Retry(notice migrate.RetryNotice) { r.log.Info(notice.String()) }
func (r reporter) Info(message string)              { r.log.Info(message) }
func (r reporter) Warn(message string)              { r.log.Warning(message) }

func script(statements []string) string { return strings.Join(statements, ";\n") + ";" }

func workCount(outcome migrate.Outcome) string {
	if len(outcome.Migrations) > 0 {
		return english.Plural(len(outcome.Migrations), "migration", "")
	}
	return english.Plural(len(outcome.Statements), "statement", "")
}
