package postgres

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// headLength is how many of a statement's tokens it takes to tell its kind.
const headLength = 16

// splitter cuts a script at the semicolons that end statements, as psql does, in time linear in its length.
type splitter struct {
	script  string
	scanner sqlscan.Scanner
	// dump is nil unless pg_dump wrote the script.
	dump *dump
	// head has the first tokens of the latest statement.
	head [headLength]sqlscan.Token
}

// Syntax implements history.Dialect.
func (Dialect) Syntax() sqlscan.Dialect { return sqlscan.PostgreSQL }

// Split implements history.Dialect.
func (d Dialect) Split(script string, historyTable catalog.Name) history.Splitter {
	return d.split(script, historyTable)
}

func (d Dialect) split(script string, historyTable catalog.Name) *splitter {
	return &splitter{script: script, scanner: sqlscan.PostgreSQL.Scan(script), dump: d.asDump(script, historyTable)}
}

func (s *splitter) Clone() history.Splitter { return new(*s) }

func (s *splitter) Next(list []history.Statement) ([]history.Statement, error) {
	statement, head, err := s.read()
	if err != nil || len(head) == 0 {
		return list, err
	}
	if head[0].Is("SET", "RESET") && settingName(statement.SQL, head) == "standard_conforming_strings" {
		s.scanner.BackslashEscapes = slices.Contains([]string{"off", "false", "no", "0"}, strings.ToLower(head[len(head)-1].Value()))
	}
	if s.dump != nil {
		if adapted, changed := s.dump.adapt(statement, head); changed {
			return append(list, adapted), nil
		}
	}
	return classifyStatement(list, statement, head), nil
}

// read gives the next statement, without the comments around it. Its head is empty if it has no tokens.
func (s *splitter) read() (statement history.Statement, head []sqlscan.Token, err error) {
	if s.scanner.Offset == len(s.script) {
		return statement, nil, io.EOF
	}
	// A semicolon ends nothing within the parentheses of a rule's actions, or within a body of BEGIN ATOMIC.
	// Such a body ends at an END that stands where a statement would start.
	parentheses, inBody, starting, copies := 0, false, false, false
	var previous sqlscan.Token
	for head = s.head[:0]; ; {
		token := s.scanner.Next()
		semicolon := token.Text == ";"
		if token.Kind == sqlscan.End || semicolon && parentheses == 0 && !inBody {
			break
		}
		if token.Text == `\` {
			return statement, nil, s.psqlCommand(token, len(head) == 0)
		}
		if len(head) < headLength {
			head = append(head, token)
		}
		switch {
		case token.Text == "(":
			parentheses++
		case token.Text == ")":
			parentheses = max(parentheses-1, 0)
		case parentheses > 0:
		case token.Is("ATOMIC") && previous.Is("BEGIN") && !inBody && definesRoutine(head):
			inBody, semicolon = true, true
		case starting && token.Is("END"):
			inBody = false
		// The server reads FROM STDOUT as FROM STDIN.
		case token.Is("STDIN", "STDOUT") && previous.Is("FROM") && head[0].Is("COPY"):
			copies = true
		}
		previous, starting = token, semicolon
	}
	if len(head) > 0 {
		statement = history.Statement{SQL: s.script[head[0].Start:previous.End()], Line: s.scanner.Line(head[0].Start)}
	}
	if copies {
		statement.Copy, err = s.copyData(statement.Line)
	}
	return statement, head, err
}

// psqlCommand skips \restrict and \unrestrict, which pg_dump writes, and refuses every other command of psql's.
func (s *splitter) psqlCommand(backslash sqlscan.Token, betweenStatements bool) error {
	name, _, _ := strings.Cut(strings.ReplaceAll(s.scanner.RestOfLine(), "\t", " "), " ")
	if betweenStatements && (name == "restrict" || name == "unrestrict") {
		return nil
	}
	advice := "Only SQL can be deployed"
	if name == "connect" || name == "c" {
		advice = "A migration stays in its database: make the dump without --create"
	}
	return fmt.Errorf(`line %d has \%.20s, which is a command of psql and not SQL. %s`, s.scanner.Line(backslash.Start), name, advice)
}

// copyData reads the rows after a COPY's semicolon.
func (s *splitter) copyData(line int) (*history.CopyData, error) {
	ahead := s.scanner
	if len(sqlscan.PostgreSQL.List(ahead.RestOfLine())) > 0 {
		return nil, fmt.Errorf("the rows of the COPY at line %d must start on the line after its semicolon", line)
	}
	rows, start, closed := s.scanner.CopyData()
	if !closed {
		return nil, fmt.Errorf(`the rows of the COPY at line %d have no line \. after them, so the file may have been cut short`, line)
	}
	return &history.CopyData{Rows: rows, Line: s.scanner.Line(start)}, nil
}

func definesRoutine(head []sqlscan.Token) bool {
	return sqlscan.Starts(head, "CREATE FUNCTION", "CREATE PROCEDURE", "CREATE OR REPLACE FUNCTION", "CREATE OR REPLACE PROCEDURE")
}
