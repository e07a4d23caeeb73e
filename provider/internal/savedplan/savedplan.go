// Package savedplan writes a program as a file for review, and reads back the changes that such a file allows.
package savedplan

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

const (
	format = "dbmigrate-plan"
	// version rises when a reader of the last one could allow a change that it should not. Earlier versions must still be read.
	version = 1
	// maxStatementBytes bounds the listing of one script or statement. Its id still covers all of it.
	maxStatementBytes = 256 << 10
	maxListingBytes   = 8 << 20
)

// file is a saved plan. Only its changes limit a run. The rest is for the reviewer, and the checksum keeps the two in step.
type file struct {
	Format   string           `json:"format"`
	Version  int              `json:"version"`
	Changes  []program.Change `json:"changes"`
	Losses   []program.Loss   `json:"losses,omitempty"`
	Stalls   []string         `json:"stalls,omitempty"`
	Units    []unit           `json:"units"`
	Checksum string           `json:"checksum,omitempty"`
}

type unit struct {
	Changes []string         `json:"changes,omitempty"`
	Mode    program.Mode     `json:"mode,omitempty"`
	Hazards []program.Hazard `json:"hazards,omitempty"`
	// SQL is split into lines, since a JSON string cannot span several.
	SQL []string `json:"sql"`
}

// Encode returns the file for a plan's result. mask takes the secrets out of a text. The same plan gives the same bytes.
func Encode(result program.Result, mask func(string) string) []byte {
	saved := file{Format: format, Version: version, Changes: []program.Change{}, Losses: result.Losses, Stalls: result.Stalls, Units: []unit{}}
	for _, change := range result.Program.Changes {
		change.Definition = mask(change.Definition)
		saved.Changes = append(saved.Changes, change)
	}
	room := maxListingBytes
	for _, planned := range result.Program.Units {
		listed := unit{Changes: planned.Changes, Mode: planned.Mode, Hazards: planned.Hazards}
		for _, statement := range planned.Statements {
			sql := program.Clipped(mask(statement.SQL), max(min(room, maxStatementBytes), 0))
			room -= len(sql)
			listed.SQL = append(listed.SQL, strings.Split(strings.ReplaceAll(sql, "\r\n", "\n")+";", "\n")...)
		}
		saved.Units = append(saved.Units, listed)
	}
	var fields map[string]any
	_ = json.Unmarshal(indented(saved), &fields) // This is JSON that was just written.
	saved.Checksum = checksum(fields)
	return indented(saved)
}

func indented(saved file) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(saved) // These are plain values, going to memory.
	return text.Bytes()
}

// checksum covers the values and not their layout, so a formatter or a change of line ends does no damage.
func checksum(fields map[string]any) string {
	delete(fields, "checksum")
	canonical, _ := json.Marshal(fields) // These values came from JSON.
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical))
}

// Changes returns those that a file's text allows.
func Changes(name, text string) ([]program.Change, error) {
	unusable := func(format string, args ...any) *failure.Error {
		return failure.New(failure.Permanent, "", "the saved plan %s %s", name, fmt.Sprintf(format, args...)).
			WithHint("Write it again with `dbmigrate plan --out FILE`.")
	}
	var fields map[string]any
	// The decoder's error is left out, since the wrong file may hold a secret.
	if json.Unmarshal([]byte(text), &fields) != nil {
		return nil, unusable("is damaged: it is not a whole JSON object")
	}
	if fields["format"] != format {
		return nil, unusable("is damaged, or is another kind of file: its format is not %q", format)
	}
	if written, _ := fields["version"].(float64); written > version {
		return nil, unusable("is of version %v, and this dbmigrate reads up to version %d", written, version).
			WithHint("Upgrade dbmigrate, or write the plan again with this version.")
	}
	var saved file
	if json.Unmarshal([]byte(text), &saved) != nil || saved.Checksum != checksum(fields) {
		return nil, unusable("is damaged, or has been edited: its checksum does not match")
	}
	return saved.Changes, nil
}
