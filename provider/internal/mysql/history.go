package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

var _ history.Dialect = Dialect{}

// historyHome is the database that the session had before any script's USE.
const historyHome = "COALESCE(@dbmigrate_home, DATABASE())"

// scriptServer is a deploy's way to MySQL.
type scriptServer struct{ Dialect }

// ScriptServer implements history.Dialect.
func (d Dialect) ScriptServer([]history.Migration) history.Server { return scriptServer{d} }

// TryLock takes the lock of the database that the session began in.
func (scriptServer) TryLock(ctx context.Context, db session.Session, tool history.Lock) (bool, error) {
	if err := db.Exec(ctx, "SET @dbmigrate_home = "+historyHome); err != nil {
		return false, err
	}
	return lockDatabase(ctx, db, toolLock(tool.Name))
}

// KeepLock keeps the server from ending the connection as idle.
func (scriptServer) KeepLock(ctx context.Context, db session.Session) error {
	return db.Exec(ctx, doNothing)
}

// Unlock ignores an error, since the lock then ends with its connection.
func (scriptServer) Unlock(ctx context.Context, db session.Session, tool history.Lock) {
	_ = unlockDatabase(ctx, db, toolLock(tool.Name))
}

// Describe implements history.Tables.
func (scriptServer) Describe(ctx context.Context, db session.Session) (history.Database, error) {
	name, err := session.SelectValue(ctx, db, "SELECT CONVERT("+historyHome+" USING utf8mb4)")
	return history.Database{Syntax: sqlscan.MySQL, Schema: name, Quote: quote, Literal: hexText}, err
}

// hexText writes a string that reads the same after a script's SET NAMES.
func hexText(value string) string { return fmt.Sprintf("_utf8mb4 X'%X'", value) }

// HasTable implements history.Tables.
func (scriptServer) HasTable(ctx context.Context, db session.Session, table catalog.Name) (bool, error) {
	tables, err := tableNames(ctx, db, table.Namespace)
	return slices.Contains(tables, table.Name), err
}

// HasUserTables does not count views.
func (scriptServer) HasUserTables(ctx context.Context, db session.Session, except catalog.Name) (bool, error) {
	tables, err := tableNames(ctx, db, except.Namespace)
	return slices.ContainsFunc(tables, func(name string) bool { return name != except.Name }), err
}

func tableNames(ctx context.Context, db session.Session, database string) ([]string, error) {
	results, err := db.Query(ctx, "SHOW FULL TABLES FROM "+quote(database)+" WHERE Table_type <> 'VIEW'")
	if err != nil {
		return nil, err
	}
	return results[0].Values(), nil
}

// CreateTable starts a new transaction, since DDL commits the open one.
func (scriptServer) CreateTable(ctx context.Context, db session.Session, table history.Table) error {
	if err := db.Exec(ctx, table.Create...); err != nil {
		return err
	}
	return db.Begin(ctx)
}

// AwaitWriters locks every row, and so waits for any that is not yet committed. A scan of a secondary index would miss some.
func (scriptServer) AwaitWriters(ctx context.Context, db session.Session, table catalog.Name) error {
	return db.Exec(ctx, "SELECT COUNT(*) FROM "+quote(table.Namespace)+"."+quote(table.Name)+" USE INDEX () LOCK IN SHARE MODE")
}

// BeforeTransaction has nothing to repeat, since a session is one connection, which keeps its settings.
func (scriptServer) BeforeTransaction([]history.Statement) []string { return nil }

// AroundAlone has nothing to repeat either.
func (scriptServer) AroundAlone(session.Traits, []history.Statement, history.Statement) (before, after []string, err error) {
	return nil, nil, nil
}

// ExecAlone limits the wait for a lock only if the statement could be sent again.
func (s scriptServer) ExecAlone(ctx context.Context, db session.Session, statement history.Statement, canReconnect bool) (bool, error) {
	var err error
	atomic := isAtomic(statement.SQL)
	if atomic && canReconnect {
		err = s.execWithLockTimeout(ctx, db, statement.SQL)
	} else {
		err = db.Exec(ctx, statement.SQL)
	}
	rejection, rejected := errors.AsType[*session.Error](err)
	return rejected && atomic && !brokenOff(rejection), err
}

// brokenOff reports whether the server stopped a statement that was under way, as when it is killed or the server shuts down.
func brokenOff(rejection *session.Error) bool {
	verdict := classifyNumber(rejection)
	return verdict.Code == failure.CodeQueryTimeout || verdict.Asleep && !refusedAsReadOnly(rejection)
}

// isAtomic reports whether a statement is DDL on one object, which either takes effect whole or not at all.
func isAtomic(sql string) bool {
	found, _, _, _ := (&splitter{script: sql, scanner: sqlscan.MySQL.Scan(sql)}).statement()
	if len(found.words) < 2 {
		return false
	}
	switch found.words[0] {
	case "ALTER", "RENAME", "TRUNCATE", "LOCK":
		return true
	case "CREATE":
		return found.words[1] != "OR"
	case "DROP":
		return !found.hasComma && !oneOf(found.words[1], "DATABASE", "SCHEMA")
	}
	return false
}

// RollsBackWhole is false of a database with a table of an engine that has no transactions, such as MyISAM.
func (scriptServer) RollsBackWhole(ctx context.Context, db session.Session) bool {
	count, err := session.SelectValue(ctx, db, "SELECT COUNT(*) FROM information_schema.TABLES t JOIN information_schema.ENGINES e "+
		"ON e.ENGINE = t.ENGINE WHERE t.TABLE_SCHEMA = "+historyHome+" AND e.TRANSACTIONS <> 'YES'")
	return err == nil && count == "0"
}

// Workaround knows none, since Split takes every statement that might commit for one that runs alone.
func (scriptServer) Workaround(*session.Error) history.Workaround { return history.NoWorkaround }

// ExplainWait has nothing to add, since ExecAlone has named who is in the way.
func (scriptServer) ExplainWait(context.Context, session.Session, error) error { return nil }

// InterruptMaintenance has nothing to do, since no background work holds a table's metadata lock.
func (scriptServer) InterruptMaintenance(context.Context, session.Session) error { return nil }
