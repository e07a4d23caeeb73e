// Package faults holds only tests. They break pushes to a real PostgreSQL at seeded points, and
// check each time what docs/guarantees.md promises.
package faults
