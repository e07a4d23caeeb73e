// Package scriptreview says what pending migration scripts would discard, and which large tables they would block. It runs none
// of their statements.
//
// It walks through the scripts with a model of the tables, which follows every name, and the stored rows wherever they are copied.
// The first walk has no database, and takes any table that the scripts did not make to exist. That is an offline estimate, and it
// also tells whether the database need be asked at all, and about what. The second walk has the answer. Each loss is then a count
// of the rows as they are now, and a second count for the moment before its statement runs.
//
// To follow a review, read review.go, walk.go, model.go and losses.go. A [Dialect] has the queries, the casts and the locks.
package scriptreview
