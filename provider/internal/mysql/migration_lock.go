package mysql

import (
	"cmp"
	"context"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Prisma's migration lock is one for the whole server, and a named lock cannot be held shared. So runs exclude each
// other by a lock for their database, and one of them holds Prisma's for all. Each of the others has a second
// connection, its standby, in the queue for it, so that the server hands it on and it is never free in between.
// The lock of any other tool is held in the same way.

const (
	// A lock's name has at most 64 characters. A deploy's script may have left its database with USE.
	databaseHash = "LEFT(SHA2(LOWER(CONVERT(COALESCE(" + historyHome + ", '') USING utf8mb4)), 256), 32)"
	databaseLock = "CONCAT('dbmigrate_database_', " + databaseHash + ")"
	standbyLock  = "CONCAT('dbmigrate_standby_', " + databaseHash + ")"
	// forever is in seconds. MariaDB does not take a negative timeout.
	forever = "31536000"

	// standbyPatience is how long a second connection may take to get into the queue.
	standbyPatience = 5 * time.Second
	standbyPoll     = 5 * time.Millisecond
)

// markOf names a lock by which a connection shows that it is one of ours, before it asks for the tool's.
func markOf(connection string) string { return "CONCAT('dbmigrate_connection_', " + connection + ")" }

func isOurs(connection string) string { return "IS_USED_LOCK(" + markOf(connection) + ") IS NOT NULL" }

var ownMark = markOf("CONNECTION_ID()")

// toolLock is the name of the lock that another migration tool takes. It is empty for a tool that takes none.
type toolLock string

// prismaLock is the one that a push holds.
const prismaLock toolLock = "prisma_migrate"

// name falls back on the database's lock, which its holder can always take a second time.
func (l toolLock) name() string {
	if l == "" {
		return databaseLock
	}
	return quoted(string(l))
}

func (l toolLock) heldByUs() string { return isOurs("IS_USED_LOCK(" + l.name() + ")") }

func (l toolLock) lockQuery() string {
	return "SELECT CASE WHEN GET_LOCK(" + databaseLock + ", 0) IS NOT TRUE THEN 'busy' " +
		"WHEN GET_LOCK(" + ownMark + ", 0) AND GET_LOCK(" + l.name() + ", 0) THEN 'held' WHEN " + l.heldByUs() +
		" THEN 'shared' ELSE 'busy' END"
}

// standbyStatement also waits for the end of its run, so the standby lets go even if this process has stalled.
func (l toolLock) standbyStatement() string {
	return "DO GET_LOCK(" + standbyLock + ", 0), GET_LOCK(" + ownMark + ", 0), GET_LOCK(" + l.name() + ", " + forever + "), " +
		"GET_LOCK(" + databaseLock + ", " + forever + "), RELEASE_ALL_LOCKS()"
}

// queueQuery also looks for the other tool in the queue, since it would get the lock before the standby does.
func (l toolLock) queueQuery() string {
	toolWaits := "INFO LIKE " + quoted("%"+string(l)+"%") + " AND NOT " + isOurs("ID")
	return "SELECT CASE WHEN COALESCE(MAX(ID = IS_USED_LOCK(" + standbyLock + ")), 0) = 0 THEN 'pending' " +
		"WHEN " + l.heldByUs() + " AND MAX(" + toolWaits + ") = 0 THEN 'shared' ELSE 'busy' END " +
		"FROM information_schema.PROCESSLIST WHERE STATE = 'User lock' AND DB = " + historyHome
}

func (l toolLock) unlockQuery() string {
	return "SELECT CAST(IF(IS_USED_LOCK(" + databaseLock + ") = CONNECTION_ID(), IS_USED_LOCK(" + standbyLock + "), NULL) AS CHAR), " +
		"RELEASE_LOCK(" + l.name() + "), RELEASE_LOCK(" + ownMark + "), RELEASE_LOCK(" + databaseLock + ")"
}

// lockDatabase reports whether the connection got the migration lock, which outlasts its transactions. It does not wait.
func lockDatabase(ctx context.Context, db session.Session, tool toolLock) (bool, error) {
	state, err := session.SelectValue(ctx, db, tool.lockQuery())
	if err != nil {
		return false, err
	}
	locked := state == "held"
	if state == "shared" {
		locked, err = standBy(ctx, db, tool)
	}
	if locked {
		return true, nil
	}
	return false, cmp.Or(err, unlockDatabase(ctx, db, tool))
}

// standBy reports whether a second connection now queues for the tool's lock. Without one, runs take turns.
func standBy(ctx context.Context, db session.Session, tool toolLock) (bool, error) {
	fork := db.Traits().Fork
	if fork == nil {
		return false, nil
	}
	patient, cancel := context.WithTimeout(ctx, standbyPatience)
	defer cancel()
	standby, err := fork(patient)
	if err != nil {
		return false, context.Cause(ctx)
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		// The statement ends in an error when unlockDatabase kills it.
		_ = standby.Exec(ctx, tool.standbyStatement())
		standby.Close(ctx)
	}()
	for {
		state, err := session.SelectValue(ctx, db, tool.queueQuery())
		if err != nil || state != "pending" {
			return err == nil && state == "shared", err
		}
		select {
		case <-ended:
			return false, nil
		case <-patient.Done():
			return false, context.Cause(ctx)
		case <-time.After(standbyPoll):
		}
	}
}

// unlockDatabase does nothing on a connection that does not have the lock.
func unlockDatabase(ctx context.Context, db session.Session, tool toolLock) error {
	standby, err := session.SelectValue(ctx, db, tool.unlockQuery())
	if err != nil || standby == "" {
		return err
	}
	// KILL fails if the standby has just left by itself, and does not wait for it to go.
	_ = db.Exec(ctx, "KILL "+standby)
	return db.Exec(ctx, "DO GET_LOCK("+markOf(standby)+", 2), RELEASE_LOCK("+markOf(standby)+")")
}
