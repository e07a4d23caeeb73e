// Package sqlite is the builtin engine's SQLite dialect. The postgres and mysql packages use the same file names for the same jobs.
//
// One push is one transaction. It goes through the files in this order:
//
//  1. lower.go turns the schema into the wanted catalog. details.go has the facts that only SQLite keeps in a catalog.
//  2. server.go takes the file's write lock.
//  3. inspect.go reads the live catalog from the pragmas. definition.go parses CREATE TABLE for what those leave out.
//  4. reconcile.go makes the two catalogs agree where they differ only in spelling, and pulled.go does the same for what
//     `prisma db pull` writes. Package plan then finds the steps, using casts.go for changes of type.
//  5. compile.go turns the steps into a program:
//     render.go writes the SQL. Where ALTER TABLE cannot make a change, render_rebuild.go copies the table into a new one;
//     dependents.go lists the hand-made objects that a drop takes with it;
//     dry_run.go runs the SQL on an empty copy of the database, to find the views and triggers that would no longer compile;
//     routines_checks.go finds those that would compile and then go wrong;
//     count.go writes the queries that count the rows at risk.
//  6. Package execute runs the program through server.go.
//
// The history and split files are for versioned migrations. The driver is in package file, so that a program which never
// opens a file need not link it.
package sqlite
