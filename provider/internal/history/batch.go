package history

import (
	"context"
	"errors"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// A driver copies all that one call sends, so a call holds no more than this, unless it is one statement.
const (
	batchStatements = 4096
	batchBytes      = 1 << 20
)

// ours is the place of a statement that is not the script's, or of an error that is no one statement's.
const ours = -1

// batch is statements that have yet to be sent, each with its place in the script.
type batch struct {
	sql    []string
	places []int
	size   int
}

func (b *batch) add(sql string, place int) {
	b.sql, b.places, b.size = append(b.sql, sql), append(b.places, place), b.size+len(sql)
}

// flush returns, with an error, the place of the statement that the server rejected.
func (b *batch) flush(ctx context.Context, db session.Session) (at int, err error) {
	err = db.Exec(ctx, b.sql...)
	if rejection, rejected := errors.AsType[*session.Error](err); rejected {
		return b.places[rejection.Index], err
	}
	b.sql, b.places, b.size = b.sql[:0], b.places[:0], 0
	return ours, err
}

// sendStep runs the setup and then a step's statements, in the open transaction. It returns what flush does.
func (s *script) sendStep(ctx context.Context, db session.Session, setup []string, next step) (at int, err error) {
	var unsent batch
	for _, sql := range setup {
		unsent.add(sql, ours)
	}
	for place := next.from; place < next.to; place++ {
		statement := s.statements.at(place)
		if statement.Copy != nil || len(unsent.sql) >= batchStatements || unsent.size+len(statement.SQL) > batchBytes {
			if at, err := unsent.flush(ctx, db); err != nil {
				return at, err
			}
		}
		if statement.Copy != nil {
			// A script with a COPY is parsed only for a session that can feed it.
			if err := db.Traits().CopyFrom(ctx, statement.SQL, strings.NewReader(statement.Copy.Rows)); err != nil {
				return place, err
			}
		} else if statement.SQL != "" {
			unsent.add(statement.SQL, place)
		}
	}
	return unsent.flush(ctx, db)
}
