package e2e

import "strings"

// Transcript collects a run's output, and calls React once when Cue appears in it.
type Transcript struct {
	Cue   string
	React func()
	text  strings.Builder
}

func (w *Transcript) Write(data []byte) (int, error) {
	w.text.Write(data)
	if w.React != nil && strings.Contains(w.text.String(), w.Cue) {
		w.React()
		w.React = nil
	}
	return len(data), nil
}

func (w *Transcript) String() string { return w.text.String() }
