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

const (
	prismaLock = "'prisma_migrate'"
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

// markOf names a lock by which a connection shows that it is one of ours, before it asks for Prisma's.
func markOf(connection string) string { return "CONCAT('dbmigrate_connection_', " + connection + ")" }

func isOurs(connection string) string { return "IS_USED_LOCK(" + markOf(connection) + ") IS NOT NULL" }

var (
	ownMark      = markOf("CONNECTION_ID()")
	heldForUsAll = isOurs("IS_USED_LOCK(" + prismaLock + ")")

	lockQuery = "SELECT CASE WHEN GET_LOCK(" + databaseLock + ", 0) IS NOT TRUE THEN 'busy' " +
		"WHEN GET_LOCK(" + ownMark + ", 0) AND GET_LOCK(" + prismaLock + ", 0) THEN 'held' WHEN " + heldForUsAll + " THEN 'shared' ELSE 'busy' END"

	// The standby waits for the end of its run as well, in the one statement, so it lets go even if this process has stalled.
	standbyStatement = "DO GET_LOCK(" + standbyLock + ", 0), GET_LOCK(" + ownMark + ", 0), GET_LOCK(" + prismaLock + ", " + forever + "), " +
		"GET_LOCK(" + databaseLock + ", " + forever + "), RELEASE_ALL_LOCKS()"

	// A Prisma that was in the queue first would get the lock before the standby does.
	queueQuery = "SELECT CASE WHEN COALESCE(MAX(ID = IS_USED_LOCK(" + standbyLock + ")), 0) = 0 THEN 'pending' " +
		"WHEN " + heldForUsAll + " AND MAX(INFO LIKE '%prisma_migrate%' AND NOT " + isOurs("ID") + ") = 0 THEN 'shared' ELSE 'busy' END " +
		"FROM information_schema.PROCESSLIST WHERE STATE = 'User lock' AND DB = " + historyHome

	unlockQuery = "SELECT CAST(IF(IS_USED_LOCK(" + databaseLock + ") = CONNECTION_ID(), IS_USED_LOCK(" + standbyLock + "), NULL) AS CHAR), " +
		"RELEASE_LOCK(" + prismaLock + "), RELEASE_LOCK(" + ownMark + "), RELEASE_LOCK(" + databaseLock + ")"
)

// lockDatabase reports whether the connection got the migration lock, which outlasts its transactions. It does not wait.
func lockDatabase(ctx context.Context, db session.Session) (bool, error) {
	results, err := db.Query(ctx, lockQuery)
	if err != nil {
		return false, err
	}
	locked := results[0][0][0] == "held"
	if results[0][0][0] == "shared" {
		locked, err = standBy(ctx, db)
	}
	if locked {
		return true, nil
	}
	return false, cmp.Or(err, unlockDatabase(ctx, db))
}

// standBy reports whether a second connection now queues for Prisma's lock. Without one, runs take turns.
func standBy(ctx context.Context, db session.Session) (bool, error) {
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
		_ = standby.Exec(ctx, standbyStatement)
		standby.Close(ctx)
	}()
	for {
		results, err := db.Query(ctx, queueQuery)
		if err != nil || results[0][0][0] != "pending" {
			return err == nil && results[0][0][0] == "shared", err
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
func unlockDatabase(ctx context.Context, db session.Session) error {
	results, err := db.Query(ctx, unlockQuery)
	if err != nil || results[0][0][0] == "" {
		return err
	}
	// KILL fails if the standby has just left by itself, and does not wait for it to go.
	standby := results[0][0][0]
	_ = db.Exec(ctx, "KILL "+standby)
	return db.Exec(ctx, "DO GET_LOCK("+markOf(standby)+", 2), RELEASE_LOCK("+markOf(standby)+")")
}
