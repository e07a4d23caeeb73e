package history

import (
	"context"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// interruptMaintenance clears the way for a script that met its lock timeout in the last attempt.
func (a *attempt) interruptMaintenance(ctx context.Context) error {
	if !a.gaveUpLock {
		return nil
	}
	return a.server.InterruptMaintenance(ctx, a.db)
}

// explainWait says who is in the way, if the attempt ended at a lock timeout. It returns any other error as it is.
func (a *attempt) explainWait(ctx context.Context, err error) error {
	if a.gaveUpLock = false; err == nil || !failure.From(err).Waiting {
		return err
	}
	explained := a.server.ExplainWait(ctx, a.db, err)
	if a.gaveUpLock = explained != nil; !a.gaveUpLock {
		return err
	}
	if a.current != nil {
		return a.current.interrupted(explained)
	}
	return explained
}
