package history

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// send runs the next statement, which is a lone one. It waits without limit where the deploy could
// not go on in a new connection.
func (d *Deploy) send(ctx context.Context, db session.Session, s *script) error {
	statement := s.statements.at(s.done)
	if undoer, knows := d.dialect.(Undoer); knows && !d.lingering && s.lingering == nil {
		return undoer.Attempt(ctx, db, statement)
	}
	return db.Exec(ctx, statement.SQL)
}

// withdraw removes the row of a script that has done nothing, which Prisma would take for a failed
// one. If that fails, the row still says where to go on.
func (d *Deploy) withdraw(ctx context.Context, db session.Session, s *script) {
	if undoer, knows := d.dialect.(Undoer); knows && s.done == 0 {
		_ = within(ctx, db, func() error {
			if err := undoer.Withdraw(ctx, db, s.row); err != nil {
				return err
			}
			return db.Commit(ctx)
		})
	}
}

func (d *Deploy) makeWay(ctx context.Context, db session.Session) error {
	if yielder, yields := d.dialect.(Yielder); yields && d.blocked {
		return yielder.MakeWay(ctx, db)
	}
	return nil
}

// nameBlockers says who is in the way, if the attempt ended by giving up a lock.
func (d *Deploy) nameBlockers(ctx context.Context, db session.Session, err error) error {
	yielder, yields := d.dialect.(Yielder)
	if d.blocked = false; !yields || err == nil || !failure.From(err).Waiting {
		return err
	}
	explained := yielder.Explain(ctx, db, err)
	if d.blocked = explained != nil; !d.blocked {
		return err
	}
	if d.current != nil {
		return d.current.interrupted(explained)
	}
	return explained
}
