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

// withVariable calls work with a session variable set.
func withVariable(ctx context.Context, db session.Session, variable string, value int, work func() error) error {
	set, restore := sessionVariable(variable, value)
	if err := db.Exec(ctx, set); err != nil {
		return notRun(err)
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
		defer cancel()
		// A broken session shows at its next use.
		_ = db.Exec(ctx, restore)
	}()
	return work()
}

// notRun marks an error that came before the statement was sent.
func notRun(err error) error {
	unsent := *failure.From(err)
	unsent.Cause = errors.Join(err, session.ErrNotRun)
	return &unsent
}

// withVariableOn calls work with a session variable on. If the server lacks the variable or lets no one set it, work runs without it.
func withVariableOn(ctx context.Context, db session.Session, variable string, work func() error) error {
	switchable, err := canSwitchOn(ctx, db, variable)
	switch {
	case err != nil:
		return err
	case switchable:
		return withVariable(ctx, db, variable, 1, work)
	}
	return work()
}

// notSettableInTransaction is the error for a variable that the user may set, but only outside a transaction.
const notSettableInTransaction = 1766

// canSwitchOn reports whether a session variable is off, and may be set. Older servers let no one set some.
func canSwitchOn(ctx context.Context, db session.Session, variable string) (bool, error) {
	found, err := session.Select[variableRow](ctx, db, "SHOW VARIABLES LIKE '"+variable+"'")
	if err != nil || len(found) == 0 || found[0].Value != "OFF" {
		return false, err
	}
	if err = withVariable(ctx, db, variable, 1, func() error { return nil }); permanentRejection(err) != nil {
		return permanentRejection(err).Number == notSettableInTransaction, nil
	}
	return err == nil, err
}

// sessionVariable writes the statements that set a variable and set it back.
func sessionVariable(variable string, value int) (set, restore string) {
	return fmt.Sprintf("SET @dbmigrate_was_%[1]s = @@SESSION.%[1]s, SESSION %[1]s = %[2]d", variable, value),
		fmt.Sprintf("SET SESSION %[1]s = @dbmigrate_was_%[1]s", variable)
}

// variableRow is a row of SHOW VARIABLES.
type variableRow struct{ Name, Value string }
