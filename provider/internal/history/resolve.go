package history

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Resolve records a migration as applied, or a failed one as rolled back. It runs no script.
func (d *Deploy) Resolve(ctx context.Context, db session.Session, name string, applied bool) error {
	at := d.folder.index(name)
	if applied && at < 0 {
		return failure.New(failure.Permanent, codeNotFound, "there is no migration %q in the folder", name).WithHint(nameHint)
	}
	release, err := d.exclude(ctx, db)
	if err != nil {
		return err
	}
	defer release()
	return d.locked(ctx, db, func() error {
		state, err := d.read(ctx, db)
		if err != nil {
			return err
		}
		rows := slices.DeleteFunc(slices.Clone(state.Rows), func(row Row) bool { return row.Name != name })
		finished := slices.ContainsFunc(rows, func(row Row) bool { return row.Finished && !row.RolledBack })
		var changes []Row
		for _, row := range rows {
			if row.open() {
				row.RolledBack = true
				changes = append(changes, row)
			}
		}
		switch {
		case applied && finished && d.resolving == name:
			// The answer to an earlier attempt's commit was lost.
			return nil
		case applied && finished:
			return failure.New(failure.Permanent, codeAlreadyApplied, "migration %s is already recorded as applied", name)
		case applied:
			changes = append(changes, d.survey(state).markedApplied(d.folder.Migrations[at]))
		case len(rows) == 0:
			return failure.New(failure.Permanent, codeNeverApplied,
				"migration %q can't be marked as rolled back: the history does not have it", name).
				WithHint(nameHint)
		case finished && len(changes) == 0:
			return failure.New(failure.Permanent, codeNotFailed, "migration %s can't be marked as rolled back: it has not failed", name).
				WithHint("To undo it, write a new migration.")
		}
		if !state.Exists {
			if err := d.dialect.CreateHistory(ctx, db); err != nil {
				return err
			}
		}
		if err := d.dialect.WriteHistory(ctx, db, changes...); err != nil {
			return err
		}
		if err = db.Commit(ctx); err != nil {
			d.resolving = name
		}
		return err
	})
}
