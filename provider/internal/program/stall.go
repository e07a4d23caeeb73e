package program

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// LargeTable is the size in bytes from which a scan of a table would be felt by those who wait for it.
const LargeTable = 4 << 20

// Size is a live table's, by the server's estimate. Rows is 0 where it has none.
type Size struct{ Bytes, Rows int64 }

// Stall is work that holds up the users of a large table.
type Stall struct {
	// Change is the id of the change that causes it, if one does.
	Change  string `json:"change,omitempty"`
	Message string `json:"message"`
}

// StallMessage words a stall. effect completes the change, as in "rewrites it, and blocks reads and writes".
func StallMessage(table string, size Size, change, effect string) string {
	extent := humanize.Bytes(uint64(size.Bytes))
	if size.Rows > 0 {
		extent += ", about " + Counted(size.Rows, "row")
	}
	return fmt.Sprintf("table %s (%s): %s %s meanwhile", table, extent, change, effect)
}

func stallMessages(stalls []Stall) (messages []string) {
	for _, stall := range stalls {
		messages = append(messages, stall.Message)
	}
	return messages
}
