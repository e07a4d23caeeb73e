package history

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Note says how far a script is. Where a history table has room, it is stored as text for people,
// followed by one line for programs:
//
//	dbmigrate has committed the first 3 statements, and nothing from line 7 on.
//	dbmigrate: {"version":2,"stage":"paused","committed":3}
type Note struct {
	// Stage is empty in a note that another tool or a later version wrote.
	Stage Stage `json:"stage"`
	// Committed is the number of the script's statements that have committed, as its Splitter counts them.
	Committed int    `json:"committed"`
	Text      string `json:"-"`

	version1 bool
}

// Stage is where a script stands.
type Stage string

const (
	// Paused says that nothing after the committed statements has taken effect, so any deploy may go on from there.
	Paused Stage = "paused"
	// Running says that the next statement is being run outside a transaction, so its outcome is unknown.
	Running Stage = "running"
	// Failed says that the server rejected a statement, and that a part of the script may be left.
	Failed Stage = "failed"
	// FailedCleanly says that the server rejected a statement, and that the whole script was rolled back.
	FailedCleanly Stage = "failedCleanly"
	// Finished says that the whole script has committed.
	Finished Stage = "finished"
	// NotStarted says that the server turned the first statement away, so the record is to be removed.
	NotStarted Stage = "notStarted"
)

const (
	noteVersion = 2
	noteMark    = "\ndbmigrate: "
	// version1Paused is how version 1, which had no line for programs, began the note of a paused script.
	version1Paused = "dbmigrate has committed the first %d statements,"
	// changedNothing ends the note of a script that failed cleanly, in every version.
	changedNothing = "\nThe script was rolled back, and changed nothing."
)

type storedNote struct {
	Version int `json:"version"`
	Note
}

// Encode returns the note as it is stored.
func (n Note) Encode() string {
	line, _ := json.Marshal(storedNote{noteVersion, n}) // Strings and numbers always marshal.
	return n.Text + noteMark + string(line)
}

// DecodeNote reads what Encode, version 1 or another tool stored. What it does not understand is only text,
// from which no script is resumed.
func DecodeNote(text string) Note {
	var stored storedNote
	if at := strings.LastIndex(text, noteMark); at >= 0 {
		if json.Unmarshal([]byte(text[at+len(noteMark):]), &stored) != nil || stored.Version != noteVersion || stored.Committed < 0 {
			return Note{Text: text}
		}
		stored.Text = text[:at]
		return stored.Note
	}
	if _, err := fmt.Sscanf(text, version1Paused, &stored.Committed); err == nil && stored.Committed >= 0 {
		return Note{Stage: Paused, Committed: stored.Committed, Text: text}
	}
	if strings.HasSuffix(text, changedNothing) {
		return Note{Stage: FailedCleanly, Text: text, version1: true}
	}
	return Note{Text: text}
}
