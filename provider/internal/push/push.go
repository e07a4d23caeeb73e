package push

import (
	"context"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Options are the user's say in a push.
type Options struct {
	plan.Options
	AcceptDataLoss    bool
	AcceptDataLossFor []string
	// Status, if set, is told what the push is waiting for or doing.
	Status func(string)
	// BeforeLoss, if set, must succeed once before an approved loss. No transaction is open meanwhile.
	BeforeLoss func(context.Context) error
}

// Result is what a push did, or would do.
type Result struct {
	Statements []string `json:"statements"`
	Warnings   []string `json:"warnings,omitempty"`
	Losses     []Loss   `json:"losses,omitempty"`
	// Partial comes with an error after which the database may have some of the changes.
	Partial bool `json:"partial,omitempty"`
}

// Push is one schema on its way to one database, over any number of attempts.
type Push struct {
	dialect Dialect
	wanted  *catalog.Database
	options Options
	// committed is what earlier transactions of this push have changed for good.
	committed []string
	// doubtful is a statement that was sent, and never answered.
	doubtful string
	// unanswered are the statements of a commit that got no answer.
	unanswered []string
	// contended says that a statement has given way to another's lock.
	contended bool
	// progress, if set, adds to what watch says.
	progress func() string
}

// New checks that the dialect can build the schema. It needs no database.
func New(dialect Dialect, schema *psl.Schema, options Options) (*Push, error) {
	wanted, err := dialect.Lower(schema)
	if err != nil {
		return nil, err
	}
	wanted.CommentedOut = schema.CommentedOut
	if options.Status == nil {
		options.Status = func(string) {}
	}
	if staged, is := dialect.(Staged); is {
		dialect = staged.ForCatalog(wanted)
	}
	return &Push{dialect: dialect, wanted: wanted, options: options}, nil
}

// Plan says what Apply would do, and fails where Apply would refuse. It changes nothing.
func (p *Push) Plan(ctx context.Context, db session.Session) (Result, error) {
	if err := db.Begin(ctx); err != nil {
		return Result{}, err
	}
	defer p.rollback(ctx, db)
	if err := p.dialect.Observe(ctx, db); err != nil {
		return Result{}, err
	}
	review, err := p.draft(ctx, db)
	if err == nil {
		err = p.count(ctx, db, review)
	}
	if err != nil {
		return Result{}, err
	}
	return review.result(), review.refusal()
}

// Estimate plans from an earlier schema, or from nothing, in place of a database. With no rows to
// count, what may be lost is only a warning.
func (p *Push) Estimate(from *psl.Schema) (Result, error) {
	live := &catalog.Database{Namespaces: []string{p.wanted.Home}}
	if from != nil {
		var err error
		if live, err = p.dialect.Lower(from); err != nil {
			return Result{}, err
		}
	}
	changes, err := plan.Align(live, p.wanted, p.dialect, p.options.Options)
	if err != nil {
		return Result{}, err
	}
	changes.Diff()
	script := p.dialect.Render(changes)
	approvals, err := newApprovals(changes, p.options)
	if err != nil {
		return Result{}, err
	}
	result := Result{Statements: SQL(script.Prelude, script.Statements), Warnings: changes.HiddenValues()}
	for _, hazard := range changes.Hazards() {
		if !hazard.Risk.Loses() {
			continue
		}
		consequence := "the push will be refused if it does"
		if approvals.cover(hazard.Object(), hazard.Risk) {
			consequence = "that is approved"
		}
		result.Warnings = append(result.Warnings, fmt.Sprintf("%s may lose data; %s", changes.Describe(hazard, p.dialect.Spell), consequence))
	}
	return result, nil
}

// draft inspects and plans, in the open transaction.
func (p *Push) draft(ctx context.Context, db session.Session) (*review, error) {
	live, err := p.dialect.Inspect(ctx, db, p.wanted)
	if err != nil {
		return nil, err
	}
	changes, err := plan.Align(live, p.wanted, p.dialect, p.options.Options)
	if err != nil {
		return nil, err
	}
	if err := p.dialect.Reconcile(ctx, db, changes); err != nil {
		return nil, err
	}
	changes.Diff()
	r := &review{dialect: p.dialect, plan: changes, hazards: changes.Hazards()}
	if r.approvals, err = newApprovals(changes, p.options); err != nil {
		return nil, err
	}
	if r.script, err = p.dialect.Prepare(ctx, db, changes); err != nil {
		return nil, err
	}
	r.counts = make([]int64, len(r.hazards))
	return r, nil
}

func (p *Push) count(ctx context.Context, db session.Session, r *review) error {
	if len(r.hazards) == 0 {
		return nil
	}
	return p.watch("checking the rows that the changes affect", func() error {
		counts, err := p.dialect.Count(ctx, db, r.plan, r.hazards)
		copy(r.counts, counts)
		return err
	})
}

// rollback ends a transaction that is still open. If that fails, closing the session ends it.
func (p *Push) rollback(ctx context.Context, db session.Session) {
	p.release(ctx, db)
	_ = db.Rollback(ctx)
}

// bulleted lists lines for a message, up to a number that stays readable.
func bulleted(lines []string) string {
	const most = 40
	if len(lines) > most {
		lines = append(lines[:most:most], fmt.Sprintf("and %d more", len(lines)-most))
	}
	return "\n  " + strings.Join(lines, "\n  ")
}
