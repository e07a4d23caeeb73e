package history

import (
	"errors"
	"io"
	"iter"
)

// Splitter cuts a script into statements, a few at a time, since a list of them all could take more memory than the script.
type Splitter interface {
	// Next appends the statements that the script's next one stands for, which may be none. At the end it returns io.EOF.
	Next(list []Statement) ([]Statement, error)
	// Clone returns a splitter that goes on from the same place.
	Clone() Splitter
}

// Statements yields all that a splitter has left. An error comes last.
func Statements(splitter Splitter) iter.Seq2[Statement, error] {
	return func(yield func(Statement, error) bool) {
		var list []Statement
		var err error
		for err == nil {
			list, err = splitter.Next(list[:0])
			for _, statement := range list {
				if !yield(statement, nil) {
					return
				}
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(Statement{}, err)
		}
	}
}

// Statement is one statement of a script. Notes of progress count them, so a new version must split a script into the same number.
type Statement struct {
	// SQL is empty if the statement only begins or ends a transaction, or is left out of a dump.
	SQL  string
	Line int
	Kind Kind
	// Copy is set for a COPY FROM STDIN.
	Copy *CopyData

	// Scope says how long the statement's change of a setting lasts.
	Scope Scope
	// Setting names what it sets, if a later statement that sets the same replaces it.
	Setting string
	// SetsRole says that it changes the role, whose privileges the settings after it may need.
	SetsRole bool

	// MustBeFirst says that no query may come before it in its transaction.
	MustBeFirst bool
	// EndsAtCommit says that its effect ends with its transaction, so that transaction must not be divided after it.
	EndsAtCommit bool
	// LeavesState says that it leaves something in the session that a new one could not be given, such as a temporary table.
	// With the scope ForScript, later scripts do not need that.
	LeavesState bool
}

// ordinary reports whether the statement has no bearing on transactions or settings.
func (s Statement) ordinary() bool {
	return s.Kind == Plain && s.Scope == NoSetting && !s.MustBeFirst && !s.EndsAtCommit && !s.LeavesState
}

// CopyData is the rows that follow a COPY in its script.
type CopyData struct {
	Rows string
	// Line is the line of the first row.
	Line int
}

// Kind is how a statement relates to transactions.
type Kind int

// The kinds. Alone is a statement that cannot run in a transaction, or that commits by itself as MySQL's DDL does.
const (
	Plain Kind = iota
	Alone
	Begin
	Commit
	Rollback
)

// Scope is how long a setting lasts.
type Scope int

// The scopes. A setting made ForDeploy also holds for the later scripts of the same deploy.
const (
	NoSetting Scope = iota
	ForScript
	ForDeploy
)

// withoutTransaction applies the rule NoTransaction. A COPY stays in a transaction, since only those are fed rows.
type withoutTransaction struct{ Splitter }

func (w withoutTransaction) Clone() Splitter { return withoutTransaction{w.Splitter.Clone()} }

func (w withoutTransaction) Next(list []Statement) ([]Statement, error) {
	first := len(list)
	list, err := w.Splitter.Next(list)
	for i := first; i < len(list); i++ {
		if statement := &list[i]; statement.Kind == Plain && statement.SQL != "" && statement.Copy == nil {
			statement.Kind = Alone
		}
	}
	return list, err
}
