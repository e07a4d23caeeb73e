package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Options are the user's choices for a deploy.
type Options struct {
	// Baseline is the last migration that a database with tables but no history already has.
	Baseline string
	// Resolve has what the user has made of failed migrations: Applied or RolledBack.
	Resolve map[string]Outcome
	Limits  program.Limits
	// Guard makes the data-loss rule binding, with these approvals. Without it, a loss is a warning.
	Guard, AcceptDataLoss bool
	AcceptDataLossFor     []string
	// BeforeLoss, if set, must succeed once before an approved loss. No transaction is open meanwhile.
	BeforeLoss func(context.Context) error
	// Status, if set, is told what the deploy is waiting for or doing.
	Status func(string)
	// Scrub, if set, takes the connection's own secrets out of a script's text.
	Scrub func(string) string
}

// Deploy is one folder on its way to one database. Its fields hold what must last from one attempt to the next.
type Deploy struct {
	dialect Dialect
	server  Server
	format  Format
	ledger  Ledger
	folder  *Folder
	options Options
	mask    masker

	// current is the script that was begun last. It remembers what a lost connection kept from the history.
	current *script
	applied Result
	// unanswered are the scripts of a chain whose connection was lost. Some of the first may have committed.
	unanswered []*script
	// commitBefore is the RecordID of a migration that cannot share a transaction with those before it.
	commitBefore string
	// callbacksRun has the RecordID of each callback that has run.
	callbacksRun map[string]bool
	// resolved has the migrations whose failed records this deploy has closed.
	resolved map[string]bool
	// settings are those that the applied scripts have left for later ones.
	settings []Statement
	// reviewed has the scripts that have been split without an error, and that review covers.
	reviewed map[string]bool
	review   *scriptreview.Review
	// reviewWasCut says that a connection was lost during a review that only warns.
	reviewWasCut bool
	// oneConnection says that the server has no second connection for this deploy.
	oneConnection bool
	// gaveUpLock says that the last attempt ended at a lock timeout.
	gaveUpLock bool
	// resolving is the migration whose Resolve got no answer to its commit.
	resolving string
	// warnings are about what the deploy did, and about the history as it found it.
	warnings []advice.Text
}

// New needs no database.
func New(d Dialect, format Format, f *Folder, o Options) (*Deploy, error) {
	if o.Baseline != "" && f.Index(o.Baseline) < 0 {
		return nil, failure.New(failure.Permanent, codeNotFound, "the baseline %q is not a migration in the folder", o.Baseline).
			WithHint(nameHint)
	}
	if o.Status == nil {
		o.Status = func(string) {}
	}
	return &Deploy{
		dialect: d, server: d.ScriptServer(f.Migrations), format: format, ledger: format.NewLedger(f), folder: f,
		options: o, mask: newMasker(d.Syntax(), f, o.Scrub), callbacksRun: map[string]bool{}, resolved: map[string]bool{},
	}, nil
}

// Apply runs the pending migrations. With an error, the result still lists those that were applied.
// After a transient error, call it again with a new session.
func (d *Deploy) Apply(ctx context.Context, db session.Session) (Result, error) {
	a, err := d.newAttempt(ctx, db)
	if err == nil {
		err = a.withLockFile(ctx, func() error { return a.applyAll(ctx) })
	}
	result := d.applied
	result.Warnings = slices.Clone(d.warnings)
	result.addReview(d.review)
	return result, err
}

// Plan says what Apply would do, and fails where Apply would refuse. It changes nothing.
func (d *Deploy) Plan(ctx context.Context, db session.Session) (Result, error) {
	a, err := d.newAttempt(ctx, db)
	if err != nil {
		return Result{}, err
	}
	if err := db.Begin(ctx); err != nil {
		return Result{}, err
	}
	defer a.rollback(ctx)
	state, err := a.readState(ctx)
	if err != nil {
		return Result{}, err
	}
	status := a.compare(state)
	result := d.preview(status)
	if result.Drift = status.drift(); len(status.Baseline) > 0 {
		result.Warnings = append(result.Warnings, d.baselineWarning("will be"))
	}
	for _, mended := range status.mended {
		result.Warnings = append(result.Warnings, mended.warning("will be"))
	}
	if err = status.Refusal; err == nil {
		err = a.reviewPlan(ctx, state, status.Pending, &result)
	}
	return result, err
}

// Estimate plans from an earlier folder, or from nothing, in place of a database.
func (d *Deploy) Estimate(previous *Folder) Result {
	status := d.ledger.Compare(d.stateAfter(cmp.Or(previous, &Folder{})), d.options.Baseline)
	result := d.preview(status)
	if previous != nil {
		result.addReview(d.estimateLosses(status.Pending))
	}
	if previous == nil && d.options.Baseline != "" {
		result.Warnings = append(result.Warnings, advice.New("If the database has tables but no history: %s", d.baselineWarning("will be")))
	}
	return result
}

// stateAfter is the history that deploying a folder would have left. A script that was only saved in another form
// since then counts as unchanged, whatever checksum the format has.
func (d *Deploy) stateAfter(previous *Folder) State {
	if ledger, predicts := d.ledger.(Predictor); predicts {
		return ledger.StateAfter(previous)
	}
	checksums := make(map[[2]string]string, len(d.folder.Migrations))
	for _, m := range d.folder.Migrations {
		checksums[[2]string{m.Name, m.Content}] = m.Checksum
	}
	state := State{TableExists: true}
	for _, m := range previous.Migrations {
		checksum := cmp.Or(checksums[[2]string{m.Name, m.Content}], m.Content)
		state.Records = append(state.Records, Record{Name: m.Name, Version: m.Version, Checksum: checksum, Outcome: Applied})
	}
	return state
}

func (d *Deploy) warn(text advice.Text) {
	if !slices.Contains(d.warnings, text) {
		d.warnings = append(d.warnings, text)
	}
}
