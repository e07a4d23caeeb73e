// Package history deploys a folder of versioned migrations. It is the one runner for every tool's folders.
//
// Three parts meet here, and none of them knows the others:
//
//   - A [Format] reads one tool's folder. Package formats has them all.
//   - The format's [Ledger] reads that tool's history table, decides what is pending, and writes the SQL that records it.
//   - A [Dialect] splits scripts and talks to one kind of database.
//
// A script runs as a series of steps, and most scripts are one step. A step is either a transaction, which commits together
// with the history's record of it, or a single statement that cannot run in a transaction. So the history always says how
// far a script got, and only such a statement can have an unknown outcome.
//
// To follow a deploy, read deploy.go, attempt.go and transaction.go. Scripts of several steps go on in steps.go and alone.go.
// The migrations of an [OperationFormat] share one transaction instead: see together.go and operations.go.
package history
