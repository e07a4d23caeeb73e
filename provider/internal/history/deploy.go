package history

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Options are the user's say in a deploy.
type Options struct {
	// Baseline is the last migration that a database with tables but no history already has.
	Baseline string
	// Status, if set, is told what the deploy is waiting for or doing.
	Status func(string)
	// Scrub, if set, takes the connection's own secrets out of a script's text.
	Scrub func(string) string
}

// Result is what a deploy did, or would do.
type Result struct {
	// Migrations were applied by this Deploy over all its attempts, or are pending in a plan.
	Migrations []string `json:"migrations"`
	// Statements has each one's script, under a comment with its name, without the last semicolon, and with its passwords masked.
	Statements []string `json:"statements"`
	Warnings   []string `json:"warnings,omitempty"`
	// Drift has a comment for each missing, failed or edited migration. Only Plan fills it.
	Drift []string `json:"drift,omitempty"`
}

func (r *Result) add(m Migration, mask masker) {
	r.Migrations, r.Statements = append(r.Migrations, m.Name), append(r.Statements, mask.sql(m.listing))
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

// comment keeps a name with a line break in it from becoming SQL.
func comment(text string) string { return "-- " + oneLine.Replace(text) }

// Deploy is one folder on its way to one database, over any number of attempts.
type Deploy struct {
	dialect Dialect
	folder  *Folder
	options Options
	mask    masker

	// current is the script that was last begun. It remembers what a lost connection cannot.
	current *script
	applied Result
	// known is the survey that this attempt last made, less the scripts that it has applied since.
	known *survey
	// checked says that no pending script was found unable to run.
	checked bool
	// excluding says that this attempt keeps other deploys out by a lock of its session's own.
	excluding bool
	// single says that the server has no second connection for this deploy.
	single bool
	// blocked says that the last attempt gave up a lock.
	blocked bool
	// lingering says that this attempt's scripts have left something in its connection.
	lingering bool
	// resolving is the migration whose Resolve may have committed unseen.
	resolving string
	// settings are those that the applied scripts have left for later ones.
	settings []Statement
	// notes are warnings about what was done, and findings about what the history last said.
	notes, findings []string
}

// New needs no database.
func New(d Dialect, f *Folder, o Options) (*Deploy, error) {
	if o.Baseline != "" && f.index(o.Baseline) < 0 {
		return nil, failure.New(failure.Permanent, codeNotFound, "the baseline %q is not a migration in the folder", o.Baseline).WithHint(nameHint)
	}
	if o.Status == nil {
		o.Status = func(string) {}
	}
	if namespaced, is := d.(Namespaced); is {
		d = namespaced.ForFolder(f.Migrations)
	}
	return &Deploy{dialect: d, folder: f, options: o, mask: newMasker(d.Syntax(), f, o.Scrub)}, nil
}

// Apply runs the pending migrations. With an error, the result still lists those that were applied.
func (d *Deploy) Apply(ctx context.Context, db session.Session) (Result, error) {
	release, err := d.exclude(ctx, db)
	defer release()
	if err == nil {
		err = d.makeWay(ctx, db)
	}
	d.lingering, d.known = false, nil
	for done := false; !done && err == nil; {
		done, err = d.advance(ctx, db)
	}
	result := d.applied
	result.Warnings = slices.Concat(d.notes, d.findings)
	return result, d.nameBlockers(ctx, db, err)
}

// Plan says what Apply would do, and fails where Apply would refuse. It changes nothing.
func (d *Deploy) Plan(ctx context.Context, db session.Session) (Result, error) {
	if err := db.Begin(ctx); err != nil {
		return Result{}, err
	}
	defer rollback(ctx, db)
	state, err := d.read(ctx, db)
	if err != nil {
		return Result{}, err
	}
	found := d.survey(state)
	result, err := Result{Warnings: found.warnings, Drift: found.drift}, found.refusal
	if len(found.baseline) > 0 {
		result.Warnings = append(result.Warnings, d.baselineNote("will be"))
	}
	for _, m := range found.pending {
		result.add(m, d.mask)
	}
	if err == nil {
		_, err = d.checkScripts(db, found.pending)
	}
	return result, err
}

// Estimate plans from an earlier folder, or from nothing, in place of a database.
func (d *Deploy) Estimate(previous *Folder) Result {
	state := State{Exists: true}
	if previous != nil {
		for _, m := range previous.Migrations {
			state.Rows = append(state.Rows, Row{Name: m.Name, Checksum: m.Content, Finished: true})
		}
	}
	found := d.survey(state)
	result := Result{Warnings: found.warnings}
	if previous == nil && d.options.Baseline != "" {
		result.Warnings = append(result.Warnings, "If the database has tables but no history: "+d.baselineNote("will be"))
	}
	for _, m := range found.pending {
		result.add(m, d.mask)
	}
	return result
}

func (d *Deploy) note(text string) {
	if !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}

// rollback ends a transaction that is still open. If that fails, closing the session ends it.
func rollback(ctx context.Context, db session.Session) { _ = db.Rollback(ctx) }
