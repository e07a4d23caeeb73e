package engine

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backend"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/locate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const (
	// heartbeat is short enough that no idle timeout, of the server or on the way to it, ends the session.
	heartbeat = 400 * time.Millisecond
	pingQuery = "SELECT '1'"
)

// serverWatch keeps a session open while another program works. A restart or a failover ends that session, and so is seen even
// if the server is back by the time that the program fails.
type serverWatch struct {
	attempt *retry.Attempt
	host    *locate.Target
	cancel  context.CancelFunc
	// Closing finish asks for one last heartbeat. lost may be read once done is closed.
	finish, done chan struct{}
	lost         error
}

// watchServer takes over the session. It fails unless the server answers a query and takes changes.
func watchServer(
	ctx context.Context, attempt *retry.Attempt, kind backend.Backend, host *locate.Target, db session.Session,
) (*serverWatch, error) {
	if kind.OpenSocket == nil {
		// A file does not go away, and an open connection would keep the program from changing its journal mode.
		db.Close(ctx)
		return nil, nil
	}
	asking, cancel := attempt.Bounded(ctx)
	defer cancel()
	query, answer, err := firstAnswer(asking, kind, host, db)
	if err != nil {
		db.Close(ctx)
		if asking.Err() != nil {
			err = failure.Unreachable(host.Server, "it took the login, but did not answer a query")
		}
		return nil, err
	}
	w := &serverWatch{attempt: attempt, host: host, finish: make(chan struct{}), done: make(chan struct{})}
	ctx, w.cancel = context.WithCancel(ctx)
	go func() {
		defer close(w.done)
		defer db.Close(ctx)
		w.lost = w.keepAsking(ctx, db, query, answer)
	}()
	return w, nil
}

// firstAnswer returns the query for the heartbeats, and the answer that they must get.
func firstAnswer(ctx context.Context, kind backend.Backend, host *locate.Target, db session.Session) (query, answer string, err error) {
	// A server that only speaks the protocol may reject these queries, and the program may suit it all the same.
	role, err := db.Query(ctx, kind.RoleQuery)
	if err != nil && session.Rejection(err) == nil {
		return "", "", err
	}
	if err == nil && role[0][0][1] == "1" && host.Params.SessionAttrs == "" {
		// After a failover, the writer's name leads to a reader for a while.
		readOnly := failure.New(failure.Transient, "", "The server at %s is read-only", host.Server)
		readOnly.Asleep = true
		return "", "", readOnly.WithHint("That passes after a failover. If it lasts, check that the host is the writer.")
	}
	query = cmp.Or(kind.StartTimeQuery, pingQuery)
	if answer, err = ask(ctx, db, query); session.Rejection(err) != nil {
		query = pingQuery
		answer, err = ask(ctx, db, query)
	}
	return query, answer, err
}

func ask(ctx context.Context, db session.Session, query string) (string, error) {
	rows, err := db.Query(ctx, query)
	if err != nil {
		return "", err
	}
	return rows[0][0][0], nil
}

func (w *serverWatch) keepAsking(ctx context.Context, db session.Session, query, first string) error {
	for last := false; !last; {
		select {
		case <-time.After(heartbeat):
		case <-w.finish:
			last = true
		case <-ctx.Done():
			return nil
		}
		switch answer, err := ask(ctx, db, query); {
		case ctx.Err() != nil:
			return errors.New("it no longer answers")
		case err == nil && answer != first:
			return errors.New("the server was restarted or replaced")
		case err != nil && session.Rejection(err) == nil:
			return err
		}
	}
	return nil
}

// wentAway ends the watch, and says why the database was out of reach at some time during it. It is nil if it never was.
func (w *serverWatch) wentAway(ctx context.Context) error {
	if w == nil {
		return nil
	}
	limit, cancel := w.attempt.Bounded(ctx)
	defer cancel()
	close(w.finish)
	defer context.AfterFunc(limit, w.cancel)()
	if <-w.done; w.lost != nil {
		return w.lost
	}
	// A server that is shutting down may serve its old sessions, and turn new ones away.
	db, err := w.attempt.Connect(ctx, w.host.Connect)
	if err == nil {
		db.Close(ctx)
	} else if failure.From(err).Asleep {
		return err
	}
	return nil
}

func (w *serverWatch) stop() {
	if w != nil {
		w.cancel()
		<-w.done
	}
}
