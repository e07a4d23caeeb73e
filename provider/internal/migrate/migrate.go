// Package migrate is the one use case behind every front: bring a database to a schema, waiting
// for it if it sleeps.
//
// A front checks its inputs with [Settings.Validate], reads the schema with [Load], and calls a
// method of the [Migration] that [New] returns. When the connection is not known yet, it calls
// [Estimate] instead. Every error is a *failure.Error, and no error or message holds a secret.
package migrate

import (
	"sync/atomic"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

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
	if err = m.settings.runProblems().Err(advice.Inputs); err != nil {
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
	m.warnOfDoubt()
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
	warnings := m.given.Warnings
	if m.prisma != nil {
		warnings = prismaWarnings(m.settings.DatabaseURL)
	}
	for _, warning := range warnings {
		m.report.Warn(advice.Plain(warning))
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
