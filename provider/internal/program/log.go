package program

import (
	"fmt"
	"strings"
	"time"
)

const (
	// MaxLogged is the most statements that a Log keeps.
	MaxLogged = 500
	// MaxLoggedBytes is how much of a statement is shown.
	MaxLoggedBytes = 2000
)

// Log is the statements that a run has committed, in order.
type Log struct {
	Statements []Logged `json:"statements"`
	// More is the number of those after the first MaxLogged.
	More int `json:"more,omitempty"`
}

// Logged is a statement that ran.
type Logged struct {
	SQL string `json:"sql"`
	// Milliseconds is how long it took. It is 0 if its answer was lost, and a later look at the database found it done.
	Milliseconds float64 `json:"ms"`
	// Migration names the script that it is from.
	Migration string `json:"migration,omitempty"`
}

// Room is how many more statements the log keeps.
func (l *Log) Room() int { return MaxLogged - len(l.Statements) }

// Add appends a statement, or counts it if the log is full.
func (l *Log) Add(migration, sql string, took time.Duration) {
	if l.Room() == 0 {
		l.More++
		return
	}
	l.Statements = append(l.Statements, Logged{SQL: sql, Milliseconds: float64(took.Microseconds()) / 1000, Migration: migration})
}

// String writes the log as a script, with a comment before each statement.
func (l Log) String() string {
	var lines []string
	for _, logged := range l.Statements {
		comment := fmt.Sprintf("-- %.1f ms", logged.Milliseconds)
		if logged.Migration != "" {
			comment += fmt.Sprintf(", in %q", logged.Migration)
		}
		lines = append(lines, comment, logged.SQL+";")
	}
	if l.More > 0 {
		lines = append(lines, fmt.Sprintf("-- and %d more", l.More))
	}
	return strings.Join(lines, "\n")
}
