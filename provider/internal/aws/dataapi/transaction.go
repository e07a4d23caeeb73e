package dataapi

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/rdsdata"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

const (
	// closeTimeout bounds the work that goes on after a context has ended.
	closeTimeout = 5 * time.Second
	// rollbackTimeout bounds one try at a rollback, which may be queued behind a statement.
	rollbackTimeout = 2 * time.Second
)

func newLabel() string { return "dbmigrate-" + rand.Text() }

// Begin implements session.Session.
func (s *Session) Begin(ctx context.Context) error {
	transaction, err := s.begin(ctx)
	if err != nil {
		return err
	}
	s.transaction, s.label, s.failed = transaction, newLabel(), false
	if _, err = s.call(ctx, s.transaction, s.sql.setLabel(s.label)); err != nil {
		s.Close(ctx)
	}
	return err
}

// Commit implements session.Session.
func (s *Session) Commit(ctx context.Context) error {
	// The server would roll back, and report that as a success.
	if s.failed {
		return failure.New(failure.Permanent, "", "can't commit a transaction in which a statement failed")
	}
	_, err := s.client.CommitTransaction(ctx, &rdsdata.CommitTransactionInput{
		ResourceArn: &s.target.ClusterARN, SecretArn: &s.target.SecretARN, TransactionId: &s.transaction,
	})
	if err == nil {
		s.transaction = ""
	}
	return s.classify(err)
}

// Rollback implements session.Session. It works even when ctx has ended: there is no connection
// whose closing would end the transaction, or stop its statement.
func (s *Session) Rollback(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	// If all fails, the Data API rolls back once the transaction has been idle for three minutes.
	defer func() { s.transaction, s.mayBeRunning = "", false }()
	for delay := firstPoll; ; delay *= 2 {
		err := s.tryRollback(ctx)
		if err == nil || errors.Is(err, errNoTransaction) {
			return nil
		}
		// Another try helps if the call was throttled, or a cancelled statement has yet to stop. A cluster that is down has rolled back.
		failed := failure.From(err)
		down := failed.Asleep && !errors.Is(err, errTimedOut)
		if down || !s.mayBeRunning && failed.Kind != failure.Transient || !sleep(ctx, delay) {
			return err
		}
	}
}

func (s *Session) tryRollback(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, rollbackTimeout)
	defer cancel()
	if s.mayBeRunning {
		_, err = s.call(ctx, "", s.sql.cancel(s.label))
	}
	if s.transaction == "" {
		return err
	}
	return s.rollback(ctx, s.transaction)
}

// Close implements session.Session.
func (s *Session) Close(ctx context.Context) { _ = s.Rollback(ctx) }
