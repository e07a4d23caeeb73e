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
	pooled pooled
	// transaction is empty outside one. label finds it, or the lone statement, on the server.
	transaction, label string
	// unsettled says that a statement may still be running, and failed that the latest one failed.
	unsettled, failed bool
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
		// Results are kept in a transaction.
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
	for i, statement := range statements {
		if _, err := s.run(ctx, statement); errors.Is(err, errUnsupportedResult) {
			// The statement has run, and no one wants its rows.
			s.failed, s.unsettled = false, false
		} else if err != nil {
			return at(i, err)
		}
	}
	return nil
}

func at(index int, err error) error {
	if rejection, rejected := errors.AsType[*session.Error](err); rejected {
		rejection.Index = index
	}
	return err
}

// query leaves the rows on the server and fetches them as pieces of text. So a query runs once,
// whatever the size or the types of its result, and however long it takes.
func (s *Session) query(ctx context.Context, query string) (session.Rows, error) {
	keeping := s.pooled.keep(query)
	if keeping == "" {
		rows, err := s.run(ctx, query)
		if err == nil && rows == nil && strings.HasPrefix(query, "EXPLAIN") {
			// The call ended without the plan. EXPLAIN runs nothing, so it can be asked again.
			return s.call(ctx, s.transaction, s.pooled.shield(query))
		}
		return rows, err
	}
	var kept strings.Builder
	page, err := s.run(ctx, keeping)
	for first := true; ; first = false {
		if err != nil {
			return nil, err
		}
		before := kept.Len()
		for _, piece := range page {
			kept.WriteString(piece[0])
		}
		if kept.Len()-before < pageSize && (!first || len(page) > 0) {
			break
		}
		page, err = s.call(ctx, s.transaction, s.pooled.page(kept.Len()))
	}
	var rows session.Rows
	if err := json.NewDecoder(base64.NewDecoder(base64.StdEncoding, strings.NewReader(kept.String()))).Decode(&rows); err != nil {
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
		return s.send(ctx, tag(s.label)+s.pooled.shield(sql))
	}
	if _, suspect := s.suspects.Load(sql); suspect {
		return nil, s.diagnose(ctx, sql)
	}
	if rows, err = s.fit(ctx, sql); errors.Is(err, errUntold) {
		s.suspects.Store(sql, true)
	}
	return rows, err
}

// fit sends a statement whole if it is short enough, and otherwise in parts.
func (s *Session) fit(ctx context.Context, sql string) (session.Rows, error) {
	if shielded := s.pooled.shield(sql); len(shielded) <= maxSQL {
		return s.send(ctx, shielded)
	}
	for _, part := range s.pooled.stage(sql) {
		if _, err := s.send(ctx, part); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
