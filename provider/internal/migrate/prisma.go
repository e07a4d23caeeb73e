package migrate

import (
	"context"
	"net"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// The engines.
const (
	Builtin = "builtin"
	Prisma  = "prisma"
)

// UsesPrisma reports whether the project's own Prisma CLI does the work. It can only apply, not plan.
func (s Settings) UsesPrisma() bool { return s.Engine == Prisma }

// verbatim reports whether the URL goes to Prisma as it is. It may then be any that Prisma takes.
func (s Settings) verbatim() bool {
	return s.UsesPrisma() && s.DatabaseURL != "" && s.Connection == Connection{} && s.AWS == AWS{}
}

func prismaWarnings(url string) []string {
	var warnings []string
	for _, name := range connection.UnreadByPrisma(url) {
		warnings = append(warnings, "Prisma does not read the URL's parameter "+name+" as it is written. "+
			"It verifies the server only with sslaccept=strict, against the CA in sslcert.")
	}
	return warnings
}

func noPlan() error {
	return failure.New(failure.Permanent, "", "the prisma engine can only push or deploy").
		WithHint("Use the builtin engine, or Prisma's own `migrate diff`, `migrate status` or `migrate resolve`.")
}

func (m *Migration) newPrisma() (*prismacli.Engine, error) {
	s := m.settings
	options := prismacli.Options{
		Command: s.PrismaCommand, SchemaPath: m.source.path, SchemaText: s.SchemaText, ConfigFile: m.source.configFile,
		AcceptDataLoss: s.AcceptDataLoss, Status: m.report.Status,
	}
	if m.source.folder != nil {
		options.SchemaPath, options.MigrationsPath = "", m.source.path
	}
	return prismacli.New(options)
}

// foreignTarget is a database that only Prisma can talk to. All that we can ask is whether its port is open.
func (m *Migration) foreignTarget() *target {
	address, dial := prismacli.Address(m.settings.DatabaseURL), m.options.Dial
	if dial == nil {
		dial = new(net.Dialer).DialContext
	}
	return &target{server: address, probe: func(ctx context.Context) bool {
		conn, err := dial(ctx, "tcp", address)
		return err == nil && conn.Close() == nil
	}}
}

func (m *Migration) applyWithPrisma(ctx context.Context, attempt *retry.Attempt, database *target) (Outcome, error) {
	// Prisma takes only one host.
	listed, chooses := database.Transport.(*failover)
	if chooses = chooses && len(listed.hosts) > 1; chooses {
		choosing, cancel := attempt.Bounded(ctx)
		defer cancel()
		var err error
		if database, err = listed.current(choosing); err != nil {
			return Outcome{}, err
		}
	}
	url, params := m.settings.DatabaseURL, database.params
	if chooses || !m.settings.verbatim() {
		if params.Token != nil {
			var err error
			if params.Password, err = params.Token(ctx); err != nil {
				return Outcome{}, err
			}
		}
		url = params.URL(string(m.provider), url)
		m.report.learn(prismacli.Secrets(url)...)
	}
	result, err := m.prisma.Apply(ctx, url)
	return Outcome{Result: program.Result{Warnings: advice.PlainAll(result.Warnings)}, Migrations: result.Migrations}, err
}
