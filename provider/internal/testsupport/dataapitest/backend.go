package dataapitest

import (
	"context"
	"crypto/rand"
	"net/http"
	"time"
)

const begin = "BEGIN"

var timedOut = badRequest("StatementTimeoutException", "Request timed out")

// backend is a connection: a transaction's, or that of one statement.
type backend struct {
	conn connection
	// turn is held while a statement runs.
	turn chan struct{}
	// expiry ends a transaction that gets no calls, even while its statement runs.
	expiry *time.Timer
	ctx    context.Context
	end    context.CancelFunc
}

func (s *Server) perform(call Call) (object, *Fault) {
	if call.Action == "Execute" {
		if fault := checkSQL(call.SQL); fault != nil {
			return nil, fault
		}
	}
	b, fault := s.backend(call)
	if fault != nil {
		return nil, fault
	}
	switch call.Action {
	case "Execute":
		return s.execute(b, call.SQL, call.ContinueAfterTimeout, call.TransactionID == "")
	case "BeginTransaction":
		if _, fault := s.execute(b, begin, true, false); fault != nil {
			return nil, fault
		}
		return object{"transactionId": s.register(b)}, nil
	case "CommitTransaction", "RollbackTransaction":
		verb := call.Action[:len(call.Action)-len("Transaction")]
		if _, fault = s.execute(b, verb, true, true); fault == nil || b.ctx.Err() != nil {
			s.forget(call.TransactionID)
		}
		return object{"transactionStatus": verb + " complete"}, fault
	}
	b.end()
	return nil, &Fault{Status: http.StatusNotFound, Code: "UnknownOperationException"}
}

func (s *Server) backend(call Call) (*backend, *Fault) {
	if call.TransactionID != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		b := s.transactions[call.TransactionID]
		if b == nil {
			return nil, &Fault{
				Status: http.StatusNotFound, Code: "TransactionNotFoundException",
				Message: "Transaction " + call.TransactionID + " is not found",
			}
		}
		b.expiry.Reset(s.options.IdleLimit)
		return b, nil
	}
	conn, fault := s.connect(s.ctx, call.Database)
	if fault != nil {
		return nil, fault
	}
	b := &backend{conn: conn, turn: make(chan struct{}, 1)}
	b.ctx, b.end = context.WithCancel(s.ctx)
	context.AfterFunc(b.ctx, func() {
		b.turn <- struct{}{}
		conn.close()
		<-b.turn
	})
	return b, nil
}

func (s *Server) register(b *backend) string {
	id := rand.Text()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.transactions[id], b.expiry = b, time.AfterFunc(s.options.IdleLimit, b.end)
	context.AfterFunc(b.ctx, func() { s.forget(id) })
	return id
}

func (s *Server) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.transactions, id)
}

// execute runs a statement that, as on AWS, does not stop when its caller hangs up.
func (s *Server) execute(b *backend, sql string, outlive, last bool) (object, *Fault) {
	limit := time.After(s.options.CallLimit)
	if !s.options.Queue && len(b.turn) > 0 {
		return nil, badRequest("DatabaseErrorException", "Transaction is still running a query")
	}
	select {
	case b.turn <- struct{}{}:
	case <-limit:
		return nil, timedOut
	}
	var rows [][]object
	done := make(chan *Fault, 1)
	go func() {
		var fault *Fault
		rows, fault = b.conn.run(b.ctx, sql)
		<-b.turn
		if last {
			b.end()
		}
		done <- fault
	}()
	select {
	case fault := <-done:
		if fault != nil {
			return nil, fault
		}
		return encode(rows)
	case <-limit:
		if !outlive {
			b.end()
		}
		return nil, timedOut
	}
}
