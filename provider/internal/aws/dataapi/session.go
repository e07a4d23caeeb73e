package dataapi

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Session is a series of calls. Only within a transaction do they share a connection.
type Session struct {
	caller
	sql pooledSQL
	// transaction is the API's id for the open one, or else empty. By label, another connection finds it or a single statement.
	transaction, label string
	// mayBeRunning says that the latest statement may still be running, and failed says that it failed.
	mayBeRunning, failed bool
}

var _ session.Session = (*Session)(nil)

// Traits implements session.Session.
func (s *Session) Traits() session.Traits { return session.Traits{Fork: s.fork, Stateless: true} }

func (s *Session) fork(context.Context) (session.Session, error) {
	return s.flavor.session(s.Database, s.name), nil
}

// Query implements session.Session.
func (s *Session) Query(ctx context.Context, queries ...string) ([]session.Rows, error) {
	if s.transaction == "" {
		// A result can be stored only in a transaction.
		if err := s.Begin(ctx); err != nil {
			return nil, err
		}
		defer s.Close(ctx)
	}
	var results []session.Rows
	for i, query := range queries {
		rows, err := s.query(ctx, query)
		if err != nil {
			return results, at(i, err)
		}
		results = append(results, rows)
	}
	return results, nil
}

// Exec implements session.Session.
func (s *Session) Exec(ctx context.Context, statements ...string) error {
	stopwatch := session.StartStopwatch(ctx)
	for i, statement := range statements {
		if _, err := s.run(ctx, statement); errors.Is(err, errUnsupportedResult) {
			// The statement has run, and no one wants its rows.
			s.failed, s.mayBeRunning = false, false
		} else if err != nil {
			return at(i, err)
		}
		stopwatch.Lap(statement)
	}
	return nil
}

// at says in a rejection which of the call's statements it is for.
func at(index int, err error) error {
	if rejection, rejected := errors.AsType[*session.Error](err); rejected {
		rejection.Index = index
	}
	return err
}

// query leaves the rows on the server and fetches them as pieces of text. So a query runs once,
// whatever the size or the types of its result, and however long it takes.
func (s *Session) query(ctx context.Context, query string) (session.Rows, error) {
	storing := s.sql.storeRows(query)
	if storing == "" {
		rows, err := s.run(ctx, query)
		if err == nil && rows == nil && strings.HasPrefix(query, "EXPLAIN") {
			// The call ended without the plan. EXPLAIN runs nothing, so it can be asked again.
			return s.call(ctx, s.transaction, s.sql.escapeColons(query))
		}
		return rows, err
	}
	var stored strings.Builder
	page, err := s.run(ctx, storing)
	for first := true; ; first = false {
		if err != nil {
			return nil, err
		}
		before := stored.Len()
		for _, piece := range page.Values() {
			stored.WriteString(piece)
		}
		if stored.Len()-before < pageSize && (!first || len(page) > 0) {
			break
		}
		page, err = s.call(ctx, s.transaction, s.sql.readPage(stored.Len()))
	}
	var rows session.Rows
	if err := json.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(stored.String()))).Decode(&rows); err != nil {
		return nil, fmt.Errorf("reading a result from the Data API: %w", err)
	}
	return rows, nil
}

// run runs one statement of any length and duration. It gives no rows if the statement outlived its call.
func (s *Session) run(ctx context.Context, sql string) (rows session.Rows, err error) {
	defer func() { s.failed = err != nil }()
	if strings.Contains(sql, "\x00") {
		return nil, failure.New(failure.Permanent, "", "The database can't take the NUL character in %q", sql)
	}
	if s.transaction == "" {
		s.label = newLabel()
		return s.send(ctx, labelComment(s.label)+s.sql.escapeColons(sql))
	}
	if _, failedBefore := s.failedLate.Load(sql); failedBefore {
		return nil, s.rerunForError(ctx, sql)
	}
	if rows, err = s.sendAnyLength(ctx, sql); errors.Is(err, errFailedLate) {
		s.failedLate.Store(sql, true)
	}
	return rows, err
}

// sendAnyLength sends a statement whole if it is short enough, and otherwise in parts.
func (s *Session) sendAnyLength(ctx context.Context, sql string) (session.Rows, error) {
	if escaped := s.sql.escapeColons(sql); len(escaped) <= maxSQL {
		return s.send(ctx, escaped)
	}
	for _, part := range s.sql.inParts(sql) {
		if _, err := s.send(ctx, part); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
