package push

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// runStages starts in the transaction that made the plan.
func (c *cycle) runStages(ctx context.Context, r *review, stages []Stage) error {
	for open := true; len(stages) > 0; open = false {
		n := 1
		var err error
		if stages[0].Alone {
			if open {
				c.rollback(ctx, c.db)
			}
			err = c.runAlone(ctx, stages[0])
		} else if err = c.ready(ctx, r, stages[0], open); err == nil {
			// Stages that need no look at the database between them share a round trip.
			_, pipelines := c.db.(session.Pipeliner)
			for pipelines && !c.contended && len(r.hazards) == 0 && n < len(stages) && !stages[n].Alone {
				n++
			}
			err = c.transact(ctx, stages[:n])
		}
		if err != nil {
			return err
		}
		for _, stage := range stages[:n] {
			r.committed(stage)
		}
		stages = stages[n:]
	}
	return nil
}

// ready opens a stage's transaction, and makes sure that what it discards is still what was counted.
func (c *cycle) ready(ctx context.Context, r *review, stage Stage, open bool) error {
	if !open {
		if err := c.db.Begin(ctx); err != nil {
			return err
		}
		if err := c.db.Exec(ctx, c.staged.EnterStage(c.holder == nil)...); err != nil {
			return overtaken(err)
		}
	}
	if c.contended {
		steps := stage.Steps
		if len(steps) == 0 {
			// A prelude has no steps of its own.
			steps = r.plan.Steps
		}
		if err := c.db.Exec(ctx, c.staged.Outwait(tablesOf(steps))...); err != nil {
			return err
		}
	}
	r.begun = len(c.committed) > 0
	if held, err := r.confirm(ctx, c.db, stage.Steps, c.options.BeforeLoss != nil); !held || err != nil {
		return err
	}
	return c.check(ctx, r)
}

// overtaken reads the rejection of EnterStage as what it is.
func overtaken(err error) error {
	if rejection(err) == nil {
		return err
	}
	return session.LockBusy()
}

// rejection returns the server's objection to a statement, if no retry would cure it.
func rejection(err error) *session.Error {
	if rejected, ok := errors.AsType[*session.Error](err); ok && failure.From(err).Kind == failure.Permanent {
		return rejected
	}
	return nil
}

// transact runs stages in one call, and commits the last. The first one's transaction is open.
func (c *cycle) transact(ctx context.Context, stages []Stage) error {
	var batch []string
	starts, total := make([]int, len(stages)), 0
	for i, stage := range stages {
		if i > 0 {
			batch = slices.Concat(batch, []string{"COMMIT", "BEGIN"}, c.staged.EnterStage(c.holder == nil))
		}
		starts[i], total = len(batch), total+len(stage.Statements)
		batch = append(batch, SQL(stage.Statements)...)
	}
	if len(batch) == 0 {
		return c.db.Commit(ctx)
	}
	about := cmp.Or(stages[0].About, "applying "+counted(int64(total), "statement"))
	err := c.watch(about, func() error { return c.db.Exec(ctx, batch...) })
	at := len(stages) - 1
	if rejected, ok := errors.AsType[*session.Error](err); ok {
		for at > 0 && rejected.Index <= starts[at-1]+len(stages[at-1].Statements) {
			at--
		}
		c.committed = append(c.committed, sqlOf(stages[:at])...)
		if place := rejected.Index - starts[at]; place < 0 {
			return overtaken(err)
		} else if place < len(stages[at].Statements) {
			return c.rejectedAt(ctx, stages[at], place, err)
		}
		return err
	}
	if err != nil {
		c.unanswered = sqlOf(stages[:at])
		return err
	}
	c.committed = append(c.committed, sqlOf(stages[:at])...)
	return c.record(stages[at], c.db.Commit(ctx))
}

func (c *cycle) runAlone(ctx context.Context, stage Stage) error {
	if err := c.db.Exec(ctx, stage.Before...); err != nil {
		return err
	}
	// If this fails, so does the next statement.
	defer func() { _ = c.db.Exec(ctx, stage.After...) }()
	err := c.watch(stage.About, func() error { return c.db.Exec(ctx, stage.Statements[0].SQL) })
	if ctx.Err() == nil && rejection(err) != nil {
		return c.rejectedAt(ctx, stage, 0, err)
	}
	if err != nil {
		// Such a statement commits as it goes, so even a cancelled one may leave an invalid index.
		c.unanswered = SQL(stage.Statements)
		return err
	}
	return c.record(stage, nil)
}

// record notes what is known of a stage, given the answer to its commit.
func (c *cycle) record(stage Stage, err error) error {
	if _, rejected := errors.AsType[*session.Error](err); err == nil {
		c.committed = append(c.committed, SQL(stage.Statements)...)
	} else if !rejected || failure.HasCode(err, failure.CodeClosed) {
		c.unanswered = SQL(stage.Statements)
	}
	return err
}

func (c *cycle) rejectedAt(ctx context.Context, stage Stage, place int, err error) error {
	if rejection(err) == nil {
		return err
	}
	explained, statement := *failure.From(err), stage.Statements[place]
	where := "The transaction was rolled back at:"
	if stage.Alone {
		where = "The push stopped at:"
	}
	explained.Message += "\n" + where + bulleted(strings.Split(statement.SQL, "\n"))
	// A cause that the classifier knows, such as a missing privilege, is not the statement's fault.
	explained.Hint = cmp.Or(explained.Hint, statement.Hint)
	if stage.Undo != "" && ctx.Err() == nil {
		c.undo(ctx, stage)
	}
	return &explained
}

// undo may fail, and then leaves the work to the next push.
func (c *cycle) undo(ctx context.Context, stage Stage) {
	if stage.Alone {
		_ = c.db.Exec(ctx, stage.Undo)
		return
	}
	c.rollback(ctx, c.db)
	if c.db.Begin(ctx) == nil && c.db.Exec(ctx, append(c.staged.EnterStage(false), stage.Undo)...) == nil && c.db.Commit(ctx) == nil {
		c.committed = append(c.committed, stage.Undo)
	}
}

func sqlOf(stages []Stage) []string {
	var statements []string
	for _, stage := range stages {
		statements = append(statements, SQL(stage.Statements)...)
	}
	return statements
}
