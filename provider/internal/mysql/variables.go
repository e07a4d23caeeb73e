package mysql

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const restoreTimeout = 5 * time.Second

// under calls work with a session variable set.
func under(ctx context.Context, db session.Session, variable string, value int, work func() error) error {
	if err := db.Exec(ctx, fmt.Sprintf("SET @dbmigrate_was_%[1]s = @@SESSION.%[1]s, SESSION %[1]s = %[2]d", variable, value)); err != nil {
		return notRun(err)
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
		defer cancel()
		// A broken session shows at its next use.
		_ = db.Exec(ctx, fmt.Sprintf("SET SESSION %[1]s = @dbmigrate_was_%[1]s", variable))
	}()
	return work()
}

// notRun marks the failure of what had to come before a statement.
func notRun(err error) error {
	unsent := *failure.From(err)
	unsent.Cause = errors.Join(err, session.ErrNotRun)
	return &unsent
}

// switchedOn calls work with a session variable on, unless the server lacks it or, as older ones do, lets no one set it.
func switchedOn(ctx context.Context, db session.Session, variable string, work func() error) error {
	results, err := db.Query(ctx, "SHOW VARIABLES LIKE '"+variable+"'")
	if err != nil {
		return notRun(err)
	}
	if len(results[0]) == 0 || results[0][0][1] != "OFF" {
		return work()
	}
	called := false
	err = under(ctx, db, variable, 1, func() error {
		called = true
		return work()
	})
	if !called && objection(err) != nil {
		return work()
	}
	return err
}
