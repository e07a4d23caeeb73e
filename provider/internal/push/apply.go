package push

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// errReplan ends a round after which the database must be looked at afresh.
var errReplan = errors.New("plan again")

// cycle is one call of Apply.
type cycle struct {
	*Push
	db     session.Session
	staged Staged
	// holder has the migration lock where no one transaction can. sought says that one was asked for.
	holder *session.Holder
	sought bool
}

// Apply brings the database to the schema. A failure changes nothing, unless its message lists
// statements that were committed.
func (p *Push) Apply(ctx context.Context, db session.Session) (Result, error) {
	c := &cycle{Push: p, db: db}
	c.staged, _ = p.dialect.(Staged)
	defer func() {
		if p.progress = nil; c.holder != nil {
			c.holder.Release(ctx, nil)
		}
	}()
	for {
		result, err := c.round(ctx)
		switch {
		case err == nil:
			result.Statements = p.committed
			if c.sought && c.holder == nil {
				result.Warnings = append(result.Warnings, "No second connection was to be had, so the migration lock was not held between the push's transactions.")
			}
			return result, nil
		case !errors.Is(err, errReplan):
			return Result{Losses: result.Losses, Partial: len(p.committed)+len(p.unanswered) > 0 || p.doubtful != ""}, p.withCommitted(err)
		}
	}
}

// round is lock, inspect, plan, guard and apply.
func (c *cycle) round(ctx context.Context) (result Result, err error) {
	if err := c.lock(ctx); err != nil {
		return result, err
	}
	r, err := c.draft(ctx, c.db)
	if err == nil && c.staged != nil && !c.sought && r.lapses() {
		return result, c.hold(ctx)
	}
	if err == nil {
		c.settle(r)
		err = c.count(ctx, c.db, r)
	}
	if err == nil {
		result, err = c.carryOut(ctx, r)
	}
	if err != nil {
		c.rollback(ctx, c.db)
		err = c.nameBlockers(ctx, r, err)
	}
	return result, err
}

func (c *cycle) carryOut(ctx context.Context, r *review) (Result, error) {
	if err := c.check(ctx, r); err != nil {
		return r.result(), err
	}
	if stepwise, is := c.dialect.(Stepwise); is {
		result, done, err := c.step(ctx, c.db, stepwise, r)
		if err == nil && !done {
			err = errReplan
		}
		return result, err
	}
	stages, last := r.stages()
	err := c.runStages(ctx, r, stages)
	if err == nil && !last {
		err = errReplan
	}
	return r.result(), err
}

// check passes only if the counts so far let the push go on.
func (c *cycle) check(ctx context.Context, r *review) error {
	if err := r.refusal(); err != nil || c.options.BeforeLoss == nil || len(r.losses()) == 0 {
		return err
	}
	c.rollback(ctx, c.db)
	if err := c.options.BeforeLoss(ctx); err != nil {
		return err
	}
	c.options.BeforeLoss = nil
	return errReplan
}

// lock opens the round's first transaction.
func (c *cycle) lock(ctx context.Context) error {
	if c.holder == nil {
		return session.BeginLocked(ctx, c.db, c.dialect.Lock, c.options.Status)
	}
	if err := c.db.Begin(ctx); err != nil {
		return err
	}
	return c.db.Exec(ctx, c.staged.EnterStage(false)...)
}

// hold moves the lock to a second session. Another push may get in between, so the plan is made again.
func (c *cycle) hold(ctx context.Context) (err error) {
	c.rollback(ctx, c.db)
	c.sought = true
	if c.holder, err = session.Hold(ctx, c.db, c.dialect.Lock, c.staged.KeepLock, c.options.Status); err != nil {
		return err
	}
	if c.holder != nil {
		c.progress = func() (detail string) {
			c.holder.Use(ctx, func(db session.Session) { detail = c.staged.Progress(ctx, db) })
			return detail
		}
	}
	return errReplan
}

func (c *cycle) nameBlockers(ctx context.Context, r *review, err error) error {
	if c.staged == nil || !failure.HasCode(err, failure.CodeBlocked) {
		return err
	}
	if c.contended = true; r == nil {
		return failure.Blocked(c.staged.Blockers(ctx, c.db, nil))
	}
	return failure.Blocked(c.staged.Blockers(ctx, c.db, tablesOf(r.plan.Steps)))
}

// settle learns the fate of statements whose commit got no answer: those that are no longer planned went through.
func (p *Push) settle(r *review) {
	if len(p.unanswered) == 0 {
		return
	}
	planned := map[string]bool{}
	for _, statement := range SQL(r.script.Prelude, r.script.Statements) {
		planned[statement] = true
	}
	p.committed = append(p.committed, slices.DeleteFunc(p.unanswered, func(statement string) bool { return planned[statement] })...)
	p.unanswered = nil
}

func (p *Push) withCommitted(err error) error {
	explained := *failure.From(err)
	if len(p.committed) > 0 {
		explained.Message += "\nThese statements had already been committed:" + bulleted(slices.Clone(p.committed))
	}
	if len(p.unanswered) > 0 {
		explained.Message += "\nThese statements got no answer, and may have been committed:" + bulleted(slices.Clone(p.unanswered))
	}
	if p.doubtful != "" {
		explained.Message += "\nThis statement got no answer, and may have been committed:" + bulleted([]string{p.doubtful})
	}
	return &explained
}
