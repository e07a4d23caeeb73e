package push

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// releaseTimeout bounds the clean-up of a connection, which runs even when the push was cancelled.
const releaseTimeout = 5 * time.Second

// step runs a script whose statements each commit. It is not done if rows have come that call for BeforeLoss.
func (p *Push) step(ctx context.Context, db session.Session, dialect Stepwise, r *review) (result Result, done bool, err error) {
	// The lock was free, so that statement has ended, and the plan has seen what became of it.
	if len(r.script.Statements) == 0 && p.doubtful != "" {
		p.committed, p.doubtful = append(p.committed, p.doubtful), ""
	}
	for i, statement := range r.script.Statements {
		about := fmt.Sprintf("applying statement %d of %d", i+1, len(r.script.Statements))
		r.begun = len(p.committed) > 0
		held, err := r.recount(ctx, db, statement, p.options.BeforeLoss != nil)
		if err != nil {
			return result, false, err
		}
		if held {
			if err := r.refusal(); err != nil {
				return r.result(), false, err
			}
			if p.options.BeforeLoss != nil && len(r.losses()) > 0 {
				p.rollback(ctx, db)
				return result, false, nil
			}
		}
		if err := p.watch(about, func() error { return p.commit(ctx, db, dialect, statement) }); err != nil {
			return result, false, err
		}
		if held {
			if err := dialect.Unhold(ctx, db); err != nil {
				return result, false, err
			}
		}
	}
	p.release(ctx, db)
	return r.result(), true, db.Commit(ctx)
}

// recount holds writers off a statement's table and counts again, if a row written since the first
// count could be lost or changed without an error. With evenApproved, that includes approved changes.
func (r *review) recount(ctx context.Context, db session.Session, statement Statement, evenApproved bool) (held bool, err error) {
	var places []int
	for i, hazard := range r.hazards {
		if !slices.Contains(statement.Steps, hazard.Step) {
			continue
		}
		// Such a server matches enum values loosely, and makes up values for a required column.
		fresh := hazard.Step.Kind == plan.AddColumn || hazard.Step.Conversion == plan.Remake || statement.FillsNulls
		silent := hazard.Risk == plan.RejectedValues || hazard.Risk == plan.MissingValues && fresh
		if silent || r.unproven(i, evenApproved) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return false, nil
	}
	// The renames have run by now.
	table := r.hazards[places[0]].Step.Table.From
	table.Stored = table.Name
	for _, column := range table.Columns {
		column.Stored = column.Name
	}
	return true, r.countHeld(ctx, db, []*catalog.Table{table}, places)
}

// commit runs one statement, and records what is known to have become of it.
func (p *Push) commit(ctx context.Context, db session.Session, dialect Stepwise, statement Statement) error {
	err := dialect.Run(ctx, db, statement)
	_, rejected := errors.AsType[*session.Error](err)
	switch {
	case err == nil:
		if p.doubtful != "" && p.doubtful != statement.SQL {
			p.committed = append(p.committed, p.doubtful)
		}
		p.committed, p.doubtful = append(p.committed, statement.SQL), ""
	case rejected && failure.From(err).Kind == failure.Permanent:
		explained := *failure.From(err)
		explained.Message += "\nThe push stopped at:" + bulleted(strings.Split(statement.SQL, "\n"))
		explained.Hint = strings.TrimSpace(explained.Hint + "\nOnce the cause is gone, the next push goes on from here.")
		return &explained
	case errors.Is(err, session.ErrNotRun):
	case !rejected || failure.HasCode(err, failure.CodeClosed):
		p.doubtful = statement.SQL
	}
	return err
}

// release cleans up a Stepwise dialect's connection. If that fails, closing the session does it.
func (p *Push) release(ctx context.Context, db session.Session) {
	if dialect, ok := p.dialect.(Stepwise); ok {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
		defer cancel()
		_ = dialect.Release(ctx, db)
	}
}
