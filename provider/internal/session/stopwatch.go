package session

import (
	"context"
	"time"
)

type stopwatchKey struct{}

// WithStopwatch has Exec tell took the time of each statement that succeeds, in order. It is in the context, since a call may
// pass through a dialect on its way, and only the transport can time the statements of a pipeline.
func WithStopwatch(ctx context.Context, took func(statement string, took time.Duration)) context.Context {
	return context.WithValue(ctx, stopwatchKey{}, took)
}

// Stopwatch times the statements of one call, for a transport.
type Stopwatch struct {
	took func(string, time.Duration)
	last time.Time
}

// StartStopwatch returns nil if no one has asked for the times.
func StartStopwatch(ctx context.Context) *Stopwatch {
	if took, asked := ctx.Value(stopwatchKey{}).(func(string, time.Duration)); asked {
		return &Stopwatch{took, time.Now()}
	}
	return nil
}

// Lap is called as each statement ends. It does nothing on a nil stopwatch.
func (s *Stopwatch) Lap(statement string) {
	if s != nil {
		now := time.Now()
		s.took(statement, now.Sub(s.last))
		s.last = now
	}
}

// Skip is Lap for a statement whose time is counted with the next one's.
func (s *Stopwatch) Skip(statement string) {
	if s != nil {
		s.took(statement, 0)
	}
}
