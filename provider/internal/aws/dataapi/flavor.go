package dataapi

import (
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// The Data API's limits, and the sizes that keep clear of them however a server counts.
const (
	// maxSQL is in characters, so as many bytes always fit.
	maxSQL = 65536
	// pieceSize is half of a row's 64 KB, and pageSize three quarters of a result's 1 MiB.
	pieceSize = 32000
	pageSize  = 24 * pieceSize
)

// Flavor is what differs between the databases behind the Data API. Its methods write SQL or read
// the server's words, and do no I/O.
type Flavor interface {
	session(d *Database, name string) session.Session
	maintenanceDatabase() string
	createDatabase(name string) string
	// creationRace says whether createDatabase failed because the database exists, or must wait.
	creationRace(*session.Error) (exists, busy bool)
	// rejection reads an error's message, and returns nil unless the database wrote it.
	rejection(message string) *failure.Error
}

// pooled is the SQL that a Session needs, whose transactions each get a connection from the pool.
type pooled interface {
	// shield respells a statement so that nothing in it looks like a :name parameter.
	shield(sql string) string
	// stage returns statements within maxSQL that together run a longer one, in a transaction.
	stage(sql string) []string

	// keep returns a statement that runs a query and keeps its rows in the transaction, as base64
	// of a JSON list of lists. Any rows of its own are page(0). For a statement whose result is
	// always small it returns nothing.
	keep(query string) string
	// page reads up to pageSize characters of what was kept, in rows of pieceSize.
	page(offset int) string

	// catch returns a statement that runs another, and keeps its error's message for caught to read.
	catch(sql string) string
	caught() string

	// mark is a transaction's first statement, by which activity and cancel find it. Outside a
	// transaction they find a statement that starts with tag(label).
	mark(label string) string
	// activity gives a row of a phase and the start of the latest statement, or none once it is over.
	activity(label string) string
	cancel(label string) string
}

// The phases that pooled.activity reports. Any other is that of a failed transaction.
const (
	running = "running"
	resting = "resting"
)

func tag(label string) string { return "/* " + label + " */ " }
