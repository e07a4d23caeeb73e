// Package retry is the one retry loop: it classifies each failure, keeps within three limits, and
// ends a wait as soon as a sleeping server wakes.
package retry

import (
	"context"
	"fmt"
	"time"
)

// Policy holds the limits. All must be positive.
type Policy struct {
	MaxAttempts            int
	InitialDelay, MaxDelay time.Duration
	// Budget stops new attempts and waiting. It never ends an attempt that has connected.
	Budget                         time.Duration
	ConnectTimeout, AttemptTimeout time.Duration
}

// Defaults wait 3, 6, 12, 24 and 48 s between attempts, which outlasts a slow cold start.
func Defaults() Policy {
	return Policy{
		MaxAttempts:    6,
		InitialDelay:   3 * time.Second,
		MaxDelay:       time.Minute,
		Budget:         5 * time.Minute,
		ConnectTimeout: 30 * time.Second,
		AttemptTimeout: 30 * time.Minute,
	}
}

// Clock times the waits between attempts and the budget.
type Clock interface {
	Now() time.Time
	// Sleep returns after d, or sooner if ctx ends.
	Sleep(ctx context.Context, d time.Duration)
}

// SystemClock is the real time.
type SystemClock struct{}

// Now implements Clock.
func (SystemClock) Now() time.Time { return time.Now() }

// Sleep implements Clock.
func (SystemClock) Sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// Observer is told about waits, from the goroutine that called Run.
type Observer interface {
	// Status says what is happening now.
	Status(line string)
	// Retry is called once for each failure that will be retried. A repeated wait for the same
	// thing, which uses up no attempt, is told only once.
	Retry(notice Notice)
	// Countdown is the status during a wait. It is called at the start, and again as the time passes.
	Countdown(notice Notice)
}

// Notice is a failed attempt and the wait that follows it.
type Notice struct {
	// Attempt and MaxAttempts both include the attempts of earlier runs.
	Attempt, MaxAttempts int
	// Delay is the longest that the wait will be, and Left is what remains of the budget.
	Delay, Left time.Duration
	// Reason starts with Code, if there is one.
	Code, Reason string
}

func (n Notice) String() string {
	return fmt.Sprintf("%s; attempt %d of %d, retrying in %s, %s left", n.Reason, n.Attempt, n.MaxAttempts, brief(n.Delay), brief(n.Left))
}

// brief rounds a duration for reading.
func brief(d time.Duration) time.Duration {
	switch {
	case d < time.Second:
		return max(d, 0).Round(time.Millisecond)
	case d < time.Minute:
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}
