package program

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Change is one difference between the database and the schema, or one migration to run.
type Change struct {
	// ID is made from the next three fields, so it depends neither on the rows nor on how the change is carried out.
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Object     string `json:"object"`
	Definition string `json:"definition,omitempty"`
	// Remainders are the ids of the changes that the next run may plan, if this one is interrupted halfway.
	Remainders []string `json:"remainders,omitempty"`
}

// NewChange gives a change its id.
func NewChange(kind, object, definition string) Change {
	id := fmt.Sprintf("%.8x", sha256.Sum256([]byte(kind+"\x00"+object+"\x00"+definition)))
	return Change{ID: id, Kind: kind, Object: object, Definition: definition}
}

func (c Change) String() string {
	return strings.TrimSpace(c.Kind + " " + c.Object + " " + c.Definition)
}

// CreateDatabase is the change that comes before all others where the server lacks the database.
var CreateDatabase = NewChange("create database", "", "")

// IDs returns the changes' ids.
func IDs(changes []Change) []string {
	ids := make([]string, len(changes))
	for i, change := range changes {
		ids[i] = change.ID
	}
	return ids
}

// Without returns the changes that have none of the ids.
func Without(changes []Change, ids []string) []Change {
	listed := make(map[string]bool, len(ids))
	for _, id := range ids {
		listed[id] = true
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return listed[change.ID] })
}

// ListChanges is Bulleted for changes. A long definition, such as a whole table's, is cut short.
func ListChanges(changes []Change) string {
	const longest = 200
	lines := make([]string, len(changes))
	for i, change := range changes {
		lines[i] = Clipped(change.String(), longest)
	}
	return Bulleted(lines)
}
