package history

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Resolve records a migration as applied, or a failed one as rolled back. It runs no script.
func (d *Deploy) Resolve(ctx context.Context, db session.Session, name string, asApplied bool) (err error) {
	if _, allOrNothing := d.format.(OperationFormat); allOrNothing {
		return failure.New(failure.Permanent, "", "resolve does not apply to the format %s, whose deploys are all or nothing", d.folder.Format).
			WithHint("To record the contract that the database already has, run `prisma db sign`.")
	}
	name = d.folder.FullName(name)
	var applied *Migration
	if asApplied {
		if applied, err = d.find(name); err != nil {
			return err
		}
	}
	a, err := d.newAttempt(ctx, db)
	if err != nil {
		return err
	}
	return a.withLockFile(ctx, func() error {
		return a.underLock(ctx, func() error { return a.resolve(ctx, name, applied) })
	})
}

func (d *Deploy) find(name string) (*Migration, error) {
	if at := d.folder.Index(name); at >= 0 {
		return &d.folder.Migrations[at], nil
	}
	return nil, failure.New(failure.Permanent, codeNotFound, "there is no migration %q in the folder", name).WithHint(nameHint)
}

func (a *attempt) resolve(ctx context.Context, name string, applied *Migration) error {
	state, err := a.readState(ctx)
	if err != nil {
		return err
	}
	records := slices.DeleteFunc(slices.Clone(state.Records), func(r Record) bool { return r.Name != name })
	recorded, finished := len(records) > 0, slices.ContainsFunc(records, func(r Record) bool { return r.Outcome == Applied })
	unfinished := slices.DeleteFunc(records, func(r Record) bool { return r.Outcome != Unfinished })
	switch {
	case applied != nil && finished && a.resolving == name:
		// An earlier attempt committed this, and its answer was lost.
		return nil
	case applied != nil && finished:
		return failure.New(failure.Permanent, codeAlreadyApplied, "migration %s is already recorded as applied", name)
	case applied == nil && !recorded && !a.table.KeepsNotes && a.folder.Index(name) >= 0:
		// Such a table has no row for a script that was rolled back, so it already says what is asked.
		return nil
	case applied == nil && !recorded:
		return failure.New(failure.Permanent, codeNeverApplied,
			"migration %q can't be marked as rolled back: the history does not have it", name).WithHint(nameHint)
	case finished && len(unfinished) == 0:
		return failure.New(failure.Permanent, codeNotFailed, "migration %s can't be marked as rolled back: it has not failed", name).
			WithHint("To undo it, write a new migration.")
	}
	if err := a.changeHistory(ctx, state, a.ledger.Resolve(state, unfinished, applied)); err != nil {
		return err
	}
	if err = a.db.Commit(ctx); err != nil {
		a.resolving = name
	}
	return err
}
