// Package psl reads Prisma's schema language into a validated model of a database.
//
// [Read] loads the files, [Parse] turns them into a [Schema], and [Portable] and [Hash] give the
// form that is stored and compared. Parse accepts what Prisma 5, 6 or 7 accepts and rejects the
// rest, because a half-understood schema drops tables.
//
// The parser is written by hand. The grammar is small and made of lines, and a parser that knows
// this can skip a bad line and go on, so that one run reports every mistake. It also needs no token
// list and never backtracks further than a word, which keeps time and memory linear. Parser
// libraries stop at the first error and hold every token. The limits on size are in limits.go.
//
// What differs between databases is data, in dialect.go, native.go and operators.go.
package psl
