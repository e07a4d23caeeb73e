package history

import (
	"context"
	"errors"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// A driver copies all that one call sends, so a call holds no more than this, unless it is a single statement.
const (
	batchStatements = 4096
	batchBytes      = 1 << 20
)

// notInScript is the index of a statement that we added, or of an error that no one statement caused.
const notInScript = -1

// batch is statements that have yet to be sent, each with its index in the script.
type batch struct {
	sql     []string
	indexes []int
	size    int
}

func (b *batch) add(index int, statements ...string) {
	for _, sql := range statements {
		b.sql, b.indexes, b.size = append(b.sql, sql), append(b.indexes, index), b.size+len(sql)
	}
}

func (b *batch) hasRoom(size int) bool {
	return len(b.sql) < batchStatements && b.size+size <= batchBytes
}

// flush sends the statements. With an error, it returns the index of the one that the server rejected.
func (b *batch) flush(ctx context.Context, db session.Session) (at int, err error) {
	err = db.Exec(ctx, b.sql...)
	if rejection, rejected := errors.AsType[*session.Error](err); rejected {
		return b.indexes[rejection.Index], err
	}
	b.sql, b.indexes, b.size = b.sql[:0], b.indexes[:0], 0
	return notInScript, err
}

// sendStep runs a step's statements between two lists of our own, in as few calls as it can. It returns what flush does.
func (s *script) sendStep(ctx context.Context, db session.Session, before []string, next step, after []string) (at int, err error) {
	var unsent batch
	unsent.add(notInScript, before...)
	for index := next.from; index < next.to; index++ {
		statement := s.statements.at(index)
		if statement.Copy != nil || !unsent.hasRoom(len(statement.SQL)) {
			if at, err := unsent.flush(ctx, db); err != nil {
				return at, err
			}
		}
		if statement.Copy != nil {
			// parse has refused a COPY for a session that cannot feed it.
			if err := db.Traits().CopyFrom(ctx, statement.SQL, strings.NewReader(statement.Copy.Rows)); err != nil {
				return index, err
			}
		} else if statement.SQL != "" {
			unsent.add(index, statement.SQL)
		}
	}
	if !unsent.hasRoom(0) {
		if at, err := unsent.flush(ctx, db); err != nil {
			return at, err
		}
	}
	unsent.add(notInScript, after...)
	return unsent.flush(ctx, db)
}
