// Package bench measures the built CLI beside Prisma's and psql. `make bench` runs it, and prints
// the tables of docs/figures.md. Of all this, `go test` runs only the count of round trips.
package bench
