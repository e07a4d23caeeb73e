package push

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Apply brings the database to the schema. A failure changes nothing, unless its message lists
// statements that were committed.
func (p *Push) Apply(ctx context.Context, db session.Session) (Result, error) {
	for {
		result, done, err := p.transact(ctx, db)
		if err != nil {
			return Result{Losses: result.Losses, Partial: len(p.committed) > 0 || p.doubtful != ""}, p.withCommitted(err)
		}
		if done {
			result.Statements = p.committed
			return result, nil
		}
	}
}

// transact runs one transaction: the script's prelude if it has one, or else all of it.
// Others may write once a prelude has committed, so the rest is planned and checked afresh.
func (p *Push) transact(ctx context.Context, db session.Session) (result Result, done bool, err error) {
	if err := session.BeginLocked(ctx, db, p.dialect.Lock, p.options.Status); err != nil {
		return result, false, err
	}
	defer func() {
		if err != nil {
			p.rollback(ctx, db)
		}
	}()
	review, err := p.review(ctx, db)
	if err != nil {
		return result, false, err
	}
	statements := review.script.Prelude
	if done = len(statements) == 0; done {
		statements = review.script.Statements
	}
	stepwise, isStepwise := p.dialect.(Stepwise)
	if done && !isStepwise && review.refusal() == nil {
		if err := review.confirm(ctx, db, p.options.BeforeLoss != nil); err != nil {
			return result, false, err
		}
	}
	if err := review.refusal(); err != nil {
		return review.result(), false, err
	}
	if p.options.BeforeLoss != nil && len(review.losses()) > 0 {
		p.rollback(ctx, db)
		if err = p.options.BeforeLoss(ctx); err == nil {
			p.options.BeforeLoss = nil
		}
		return result, false, err
	}
	if isStepwise {
		return p.step(ctx, db, stepwise, review)
	}
	if err := p.execute(ctx, db, statements); err != nil {
		return result, false, err
	}
	if err := db.Commit(ctx); err != nil {
		return result, false, err
	}
	p.committed = append(p.committed, SQL(statements)...)
	return review.result(), done, nil
}

func (p *Push) execute(ctx context.Context, db session.Session, statements []Statement) error {
	if len(statements) == 0 {
		return nil
	}
	p.options.Status(fmt.Sprintf("applying %s", counted(int64(len(statements)), "statement")))
	err := db.Exec(ctx, SQL(statements)...)
	rejected, ok := errors.AsType[*session.Error](err)
	if !ok || failure.From(err).Kind != failure.Permanent {
		return err
	}
	explained, statement := *failure.From(err), statements[rejected.Index]
	explained.Message += "\nThe transaction was rolled back at:" + bulleted(strings.Split(statement.SQL, "\n"))
	if statement.Hint != "" {
		explained.Hint = statement.Hint
	}
	return &explained
}

func (p *Push) withCommitted(err error) error {
	if len(p.committed) == 0 && p.doubtful == "" {
		return err
	}
	explained := *failure.From(err)
	if len(p.committed) > 0 {
		explained.Message += "\nThese statements had already been committed:" + bulleted(slices.Clone(p.committed))
	}
	if p.doubtful != "" {
		explained.Message += "\nThis statement got no answer, and may have been committed:" + bulleted([]string{p.doubtful})
	}
	return &explained
}
