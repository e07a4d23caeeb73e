package cfn

import (
	"encoding/json"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// A response has 4,096 bytes, in which the framework also puts ids, a log's name and a stack trace.
const (
	maxMessage = 1200
	maxHint    = 600
)

// shortened cuts a failure down to a reason for the stack's events. The log gets the whole.
func (r Resource) shortened(failed *failure.Error) error {
	short := failure.New(failed.Kind, failed.Code, "%s", clip(failed.FullMessage(), maxMessage)).
		WithHint("%s", clip(failed.Advice().String(), maxHint))
	if short.Error() != failed.Error() {
		r.Options.Reporter.Warn(advice.Plain(failed.Error()))
	}
	return short
}

// clip counts bytes as JSON has them.
func clip(text string, limit int) string {
	for at, character := range text {
		// A string always encodes.
		encoded, _ := json.Marshal(string(character))
		if limit -= len(encoded) - len(`""`); limit < 0 {
			return text[:at] + "... (the rest is in the function's log)"
		}
	}
	return text
}

// outOfBudget replaces the retry loop's advice, which counts only this poll.
func outOfBudget(last failure.Error, budget time.Duration) error {
	last.Resume = advice.New("Gave up after %s, at the limit of %s. Deploy again, or raise the limit.", budget, input.Budget)
	return &last
}
