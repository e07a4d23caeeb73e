package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// headLength is how many of a statement's tokens it takes to tell its kind.
const headLength = 16

// Split cuts a script at the semicolons that end statements, in time linear in its length.
func (Dialect) Split(script string) ([]history.Statement, error) {
	var statements []history.Statement
	s := scanner{text: script}
	for line, counted := 1, 0; s.at < len(script); {
		found := s.statement()
		if len(found.head) == 0 {
			continue
		}
		line, counted = line+strings.Count(script[counted:found.start], "\n"), found.start
		if found.piped {
			return nil, fmt.Errorf("line %d has a COPY from standard input, which only psql can feed. Use INSERT, as pg_dump --inserts does", line)
		}
		statements = append(statements, describe(history.Statement{SQL: script[found.start:found.end], Line: line}, found.head)...)
	}
	return statements, nil
}

// span is a statement, without the comments around it.
type span struct {
	start, end int
	head       []string
	piped      bool
}

func (s *scanner) statement() (found span) {
	// A rule's actions are in parentheses. A body of BEGIN ATOMIC ends at an END where a statement would start.
	parentheses, inBody, previous := 0, false, ""
	for {
		token, start := s.next()
		if token == "" || token == ";" && parentheses == 0 && !inBody {
			return found
		}
		if len(found.head) == 0 {
			found.start = start
		}
		if found.end = s.at; len(found.head) < headLength {
			found.head = append(found.head, token)
		}
		switch {
		case token == "(":
			parentheses++
		case token == ")":
			parentheses = max(parentheses-1, 0)
		case parentheses > 0:
		case token == "ATOMIC" && previous == "BEGIN" && !inBody && definesRoutine(found.head):
			inBody, token = true, ";"
		case token == "END" && previous == ";":
			inBody = false
		case token == "STDIN" && previous == "FROM" && found.head[0] == "COPY":
			found.piped = true
		}
		previous = token
	}
}

// starts reports whether the tokens begin with any of the phrases.
func starts(head []string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		i := 0
		for word := range strings.SplitSeq(phrase, " ") {
			if i == len(head) || head[i] != word {
				return false
			}
			i++
		}
		return true
	})
}

func definesRoutine(head []string) bool {
	return starts(head, "CREATE FUNCTION", "CREATE PROCEDURE", "CREATE OR REPLACE FUNCTION", "CREATE OR REPLACE PROCEDURE")
}
