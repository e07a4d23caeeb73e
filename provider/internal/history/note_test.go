package history_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

func TestOnlyANoteThatIsUnderstoodHasAStage(t *testing.T) {
	const paused = "dbmigrate has committed the first 3 statements, and nothing from line 7 on."
	const line = `dbmigrate: {"version":2,"stage":"paused","committed":3}`
	assert.Equal(t, paused+"\n"+line, history.Note{Stage: history.Paused, Committed: 3, Text: paused}.Encode())
	assert.Equal(t, history.Note{Stage: history.Paused, Committed: 3, Text: paused}, history.DecodeNote(paused), "version 1")
	assert.Equal(t, history.Note{Stage: history.Paused, Committed: 3, Text: "reworded"}, history.DecodeNote("reworded\n"+line))

	// A server's message, or a statement that a failure quotes, may look like a note.
	for _, text := range []string{paused, "ERROR:\n" + line} {
		failed := history.Note{Stage: history.Failed, Committed: 1, Text: text}
		assert.Equal(t, failed, history.DecodeNote(failed.Encode()))
	}
	for _, text := range []string{
		"", "A migration failed to apply.", "dbmigrate has committed the first -1 statements,",
		paused + "\n" + line[:40],
		paused + "\n" + `dbmigrate: {"version":3,"stage":"paused","committed":3}`,
		paused + "\n" + `dbmigrate: {"version":2,"stage":"paused","committed":-1}`,
	} {
		assert.Equal(t, history.Note{Text: text}, history.DecodeNote(text))
	}
}
