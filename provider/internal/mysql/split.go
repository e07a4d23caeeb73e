package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// Split cuts a script where the server would, and also obeys the client's DELIMITER command.
func (Dialect) Split(script string) ([]history.Statement, error) {
	scanner := scriptScanner{script: script}
	roles := scriptRoles{usesInsertID: strings.Contains(strings.ToUpper(script), "LAST_INSERT_ID")}
	for line, counted := 1, 0; scanner.at < len(script); {
		found, start, end, err := scanner.statement()
		if err != nil {
			return nil, err
		}
		if len(found.words) == 0 {
			continue
		}
		line, counted = line+strings.Count(script[counted:start], "\n"), start
		if len(found.blocks) > 0 && scanner.delimiter == "" || scanner.inVersioned {
			return nil, fmt.Errorf("a block or comment in the statement at line %d is never closed. If it is, put DELIMITER lines around the statement", line)
		}
		statement := history.Statement{SQL: script[start:end], Line: line}
		if err := roles.add(statement, found); err != nil {
			return nil, err
		}
		if found.words[0] == "SET" && slices.ContainsFunc(found.words, func(word string) bool { return strings.TrimLeft(word, "@.") == "SQL_MODE" }) {
			scanner.noEscapes = strings.Contains(strings.ToUpper(statement.SQL), "NO_BACKSLASH_ESCAPES")
		}
	}
	return roles.statements, nil
}

// statement reads up to the next statement's end, and returns where its text lies.
func (s *scriptScanner) statement() (found nesting, start, end int, err error) {
	for first := true; ; first = false {
		next, err := s.next(first)
		within := s.inVersioned || len(found.blocks) > 0 || found.program && s.delimiter != ""
		if err != nil || next.text == "" || next.text == boundary || next.text == ";" && !within {
			return found, start, end, err
		}
		if first {
			start = next.start
		}
		if next.text != ";" {
			end = next.end
		}
		if next.text != versioned {
			found.add(next.text)
		}
	}
}
