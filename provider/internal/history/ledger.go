package history

import (
	"context"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Ledger is one tool's history table. It returns the SQL that changes the table, and never runs it,
// so that a script and its record reach the server in one call and commit together.
type Ledger interface {
	// Open is called at the start of each attempt, outside a transaction and before the lock. It may query the server.
	Open(ctx context.Context, db session.Session, database Database) (Table, error)
	// ReadRecords returns the table's records, oldest first. It is called in a transaction, and only if the table exists.
	ReadRecords(ctx context.Context, db session.Session) ([]Record, error)
	// Compare decides what is pending. baseline may be empty. For an estimate it is called without Open.
	Compare(state State, baseline string) Status

	// Prepare returns what must be committed before any script runs, such as the records of a baseline. That is usually nothing.
	Prepare(state State, baseline []Migration) []string
	// Write returns the statements that record how far a script is. It returns none for a stage that the table does not record.
	Write(Entry) []string
	// Resolve returns the statements that close a migration's unfinished records, and that record it as applied unless that is nil.
	Resolve(state State, unfinished []Record, applied *Migration) []string
}

// Predictor is a ledger for which deploying a folder does not mean that each of its migrations is applied.
type Predictor interface {
	// StateAfter is the state that deploying a folder would have left. An estimate passes it to Compare.
	StateAfter(previous *Folder) State
}

// Table describes a ledger's table in one database.
type Table struct {
	Name catalog.Name
	// Lock is the one that the ledger's tool takes.
	Lock Lock
	// Create makes the table, with any row that it starts with.
	Create []string
	// RevisionQuery gives one value that changes whenever someone records a migration, such as the number of rows.
	// While it gives what the deploy expects, the table is not read again between two scripts.
	RevisionQuery string
	// KeepsNotes says that a record has room for a Note. Without that, only the process that began a script can go on with it.
	KeepsNotes bool
}

// Lock names another tool's migration lock on each server. The zero value is for a tool that takes none.
// Our own runs keep each other out in either case.
type Lock struct {
	// AdvisoryKeys are for PostgreSQL, and Name is for MySQL's GET_LOCK.
	AdvisoryKeys []int64
	Name         string
}

// State is what a database says of its history.
type State struct {
	TableExists bool
	// HasUserTables is looked up only while no record is applied. Compare sees it only if every record is rolled back.
	HasUserTables bool
	Records       []Record
}

// Record is one run of a migration, in terms that every ledger shares.
type Record struct {
	// ID tells it from the other records. It is a value that the ledger knows before it writes the record.
	ID string
	// These are as in Migration, and empty where the table does not have them.
	Name, Version, Checksum string
	Outcome                 Outcome
	// Note is read only for an unfinished record.
	Note Note
	// Resumable is set by the runner before Compare. It says that it is certain where an unfinished script stopped.
	Resumable bool
	resumeAt  int
}

// Outcome is what became of a run.
type Outcome int

const (
	// Unfinished is a run that failed, was cut short, or is still going.
	Unfinished Outcome = iota
	// Applied is a run that reached its end, or a migration that was recorded without being run.
	Applied
	// RolledBack is a failed run of which someone has said that nothing is left.
	RolledBack
)

// Status is a history compared with the folder.
type Status struct {
	// Baseline is to be recorded without being run, and Pending is then to be run in order.
	Baseline []Migration
	Pending  []Pending
	// Failed are the unfinished records that cannot be resumed. Any of them stops the deploy.
	Failed      []Record
	Differences []Difference
	// Warnings and Refusal are for rules that only this format has.
	Warnings []advice.Text
	Refusal  error
	// Revision is what the table's RevisionQuery gives for the state that was compared.
	Revision string

	// mended are the failed migrations whose records are to be closed first. The rest of the status takes that as done.
	mended []mending
}

// Pending is a migration that has yet to run.
type Pending struct {
	Migration
	// RecordID is the ID that its record will have, and Revision is what the RevisionQuery will give once it is applied.
	RecordID, Revision string
	// Begun is the resumable record of a script that has run in part. Only the first pending migration can have one.
	Begun *Record
	// Callback says that it gets no record, so that Compare lists it every time. A deploy runs it once for each RecordID.
	Callback bool
}

// Difference is a way in which the history and the folder disagree about one migration.
type Difference struct {
	Name string
	Kind DifferenceKind
}

// DifferenceKind decides how a difference is worded, and whether it is drift, a warning or both.
type DifferenceKind int

// The kinds of difference.
const (
	NotApplied DifferenceKind = iota
	PartlyApplied
	Edited
	NotInFolder
	// OutOfOrder is for a pending migration that sorts before an applied one.
	OutOfOrder
)

// Entry is what a ledger is asked to record.
type Entry struct {
	Pending
	Note Note
	// Exists says that the history already has a record of this run, which is to be updated.
	Exists bool
	// Started is when this attempt took up the script.
	Started time.Time
	// Skipped has the places of the migration's operations that had nothing to do.
	Skipped []int
}
