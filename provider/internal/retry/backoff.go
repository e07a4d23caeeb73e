package retry

import "time"

const (
	maxJitter           = time.Second
	firstPoll, lastPoll = 250 * time.Millisecond, 5 * time.Second
)

// backoff gives the delays: one doubling series between attempts, and a quicker one for waits
// that use up no attempt.
type backoff struct {
	delay, pollDelay, limit time.Duration
	// skipped is the waiting that early wakes cut short. Later delays make it up, so that the attempts
	// never run out sooner than they would without probes.
	skipped time.Duration
	jitter  func() float64
}

func newBackoff(policy Policy, jitter func() float64) backoff {
	first := min(policy.InitialDelay, policy.MaxDelay)
	return backoff{delay: first, pollDelay: min(first, firstPoll), limit: policy.MaxDelay, jitter: jitter}
}

func (b *backoff) next() time.Duration {
	delay := b.delay
	madeUp := min(b.skipped, b.limit-delay)
	b.skipped -= madeUp
	b.delay += min(delay, b.limit-delay)
	return b.spread(delay + madeUp)
}

func (b *backoff) poll() time.Duration {
	delay := b.pollDelay
	b.pollDelay = min(2*delay, lastPoll, b.limit)
	return b.spread(delay)
}

func (b *backoff) spread(delay time.Duration) time.Duration {
	return delay + time.Duration(b.jitter()*float64(min(delay, maxJitter)))
}
