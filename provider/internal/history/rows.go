package history

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"

// ParseRows reads a result whose columns are a Row's ID, Name, Checksum, Finished, RolledBack and
// Logs. truth is how the server spells it.
func ParseRows(result session.Rows, truth string) []Row {
	var rows []Row
	for _, row := range result {
		rows = append(rows, Row{ID: row[0], Name: row[1], Checksum: row[2], Finished: row[3] == truth, RolledBack: row[4] == truth, Logs: row[5]})
	}
	return rows
}
