package history

import (
	"errors"
	"io"
	"iter"
)

// Splitter cuts a script into statements, a few at a time, since a list of them all could outweigh the script.
type Splitter interface {
	// Next appends what the script's next statement stands for, which may be nothing. At the end it returns io.EOF.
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

// Statement is one statement of a script.
type Statement struct {
	// SQL is empty for one that only begins or ends a transaction, or that is left out of a dump.
	SQL  string
	Line int
	// Copy is set for a COPY FROM STDIN.
	Copy *CopyData
	Role Role
	// Scope is how long it changes the session's settings for.
	Scope Scope
	// Setting names what it sets, if a later statement that sets the same makes it void.
	Setting string
	// Authorizes says that it sets the role, which the settings after it may need.
	Authorizes bool
	// Early says that no query may come before it in its transaction.
	Early bool
	// Local says that what it does ends with its transaction, which must therefore not be broken up after it.
	Local bool
	// Lingers says that it leaves something in its connection, such as a variable, that a new one
	// could not be given. With the scope ForScript, later scripts have no need of that.
	Lingers bool
}

// ordinary reports whether the statement has no bearing on transactions or settings.
func (s Statement) ordinary() bool {
	return s.Role == Plain && s.Scope == NoSetting && !s.Early && !s.Local && !s.Lingers
}

// CopyData is the rows that follow a COPY in its script.
type CopyData struct {
	Rows string
	// Line is that of the first row.
	Line int
}

// Role is how a statement stands to transactions.
type Role int

// The roles. Alone is that of a statement that cannot be in a transaction.
const (
	Plain Role = iota
	Alone
	Begin
	Commit
	Rollback
)

// Scope is the reach of a setting.
type Scope int

// The scopes. ForDeploy reaches the later scripts of the same deploy.
const (
	NoSetting Scope = iota
	ForScript
	ForDeploy
)
