package program

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// Change is one difference between the database and the schema.
type Change struct {
	// ID is made from the other fields, so it depends neither on the rows nor on how the change is carried out.
	ID         string `json:"id"`
	Kind       string `json:"kind"`
	Object     string `json:"object"`
	Definition string `json:"definition,omitempty"`
}

// NewChange gives a change its id.
func NewChange(kind, object, definition string) Change {
	id := fmt.Sprintf("%.8x", sha256.Sum256([]byte(kind+"\x00"+object+"\x00"+definition)))
	return Change{ID: id, Kind: kind, Object: object, Definition: definition}
}

func (c Change) String() string {
	return strings.TrimSpace(c.Kind + " " + c.Object + " " + c.Definition)
}
