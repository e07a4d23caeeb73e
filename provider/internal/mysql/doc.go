// Package mysql is the builtin engine's dialect for MySQL and MariaDB. The postgres and sqlite packages use the same file names
// for the same jobs.
//
// Every DDL statement commits by itself, so nothing can be rolled back. A push therefore checks all that it can before its first
// statement, and orders the statements so that the next push can go on after any of them. It goes through the files in this order:
//
//  1. lower.go turns the schema into the wanted catalog. details.go has the facts that only MySQL keeps in a catalog.
//  2. server.go fixes the session's settings, and takes the named locks of migration_lock.go.
//  3. inspect.go reads the live catalog from information_schema.
//  4. reconcile.go makes the two catalogs agree where they differ only in spelling, and pulled.go does the same for what
//     `prisma db pull` writes. Package plan then finds the steps, using casts.go for changes of type.
//  5. compile.go turns the steps into a program:
//     dependents.go finds the views, checks and keys that would break, and routines.go the triggers and stored programs;
//     count.go writes the queries that count the rows at risk;
//     render.go writes the SQL, with the statements that can lose data last;
//     dry_run.go has the server check each new table definition as a temporary table;
//     stalls.go warns of the statements that copy or lock a large table.
//  6. Package execute runs the program through server.go. lock_waits.go limits the waits for metadata locks, and classify.go
//     says which errors are worth another try.
//
// The history and split files are for versioned migrations. The driver is in package socket.
package mysql
