package push

import (
	"fmt"
	"time"
)

const progressEvery = 5 * time.Second

// watch runs work, and says now and then how far it has come.
func (p *Push) watch(about string, work func() error) error {
	p.options.Status(about)
	done, start := make(chan error, 1), time.Now()
	// The work gets the goroutine, since Status must be called from the caller's.
	go func() { done <- work() }()
	tick := time.NewTicker(progressEvery)
	defer tick.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-tick.C:
			detail := ""
			if p.progress != nil {
				detail = p.progress()
			}
			p.options.Status(fmt.Sprintf("%s (%s%s)", about, time.Since(start).Round(time.Second), detail))
		}
	}
}
