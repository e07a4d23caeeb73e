package mysql

import (
	"fmt"
	"io"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// splitter cuts a script where the server would, and also obeys the client's DELIMITER command.
type splitter struct {
	script  string
	scanner sqlscan.Scanner
	// err is set if the whole script is refused.
	err   error
	kinds classifier
	dump  dump
}

// Syntax implements history.Dialect.
func (Dialect) Syntax() sqlscan.Dialect { return sqlscan.MySQL }

// Split implements history.Dialect.
func (Dialect) Split(script string, historyTable catalog.Name) history.Splitter {
	script, err := sqlscan.MySQL.EndCommentsWithLF(script)
	return &splitter{
		script: script, scanner: sqlscan.MySQL.Scan(script), err: err,
		kinds: classifier{usesInsertID: sqlscan.Mentions(script, "last_insert_id")}, dump: asDump(script, historyTable.Name),
	}
}

func (s *splitter) Clone() history.Splitter { return new(*s) }

func (s *splitter) Next(list []history.Statement) ([]history.Statement, error) {
	if s.err != nil {
		return list, s.err
	}
	if s.scanner.Offset == len(s.script) {
		return list, io.EOF
	}
	found, start, end, err := s.statement()
	if err != nil || len(found.words) == 0 {
		return list, err
	}
	statement := history.Statement{SQL: s.script[start:end], Line: s.scanner.Line(start)}
	if len(found.blocks) > 0 && s.scanner.Delimiter == "" || s.scanner.InExecutable() {
		return list, fmt.Errorf("a block or comment in the statement at line %d is never closed. "+
			"If it is, put DELIMITER lines around the statement", statement.Line)
	}
	if oneOf(found.words[0], "SOURCE", `\`) {
		return list, fmt.Errorf("line %d has a command of the mysql client, which is not SQL. Only SQL can be deployed", statement.Line)
	}
	if found.words[0] == "SET" && found.setsMode {
		s.scanner.BackslashEscapes = !sqlscan.Mentions(statement.SQL, "no_backslash_escapes")
	}
	before := len(list)
	if list, err = s.kinds.add(list, statement, found); len(list) > before && list[len(list)-1].SQL != "" {
		s.dump.adapt(&list[len(list)-1], found.words)
	}
	return list, err
}

// statement reads up to the next statement's end, and returns where its text lies.
func (s *splitter) statement() (found summary, start, end int, err error) {
	for first := true; ; first = false {
		token, word := s.nextWord(first)
		if token.Unclosed {
			return found, start, end, fmt.Errorf("the quote or comment that opens at line %d is never closed", s.scanner.Line(token.Start))
		}
		within := s.scanner.InExecutable() || len(found.blocks) > 0 || found.program && s.scanner.Delimiter != ""
		if token.Kind == sqlscan.End || token.Kind == sqlscan.Delimiter || word == ";" && !within {
			return found, start, end, nil
		}
		if first {
			start = token.Start
		}
		if word != ";" {
			end = s.scanner.Offset
		}
		if token.Kind != sqlscan.Executable {
			found.add(word)
		}
	}
}

// quotedWord stands for any string or quoted name among the words of a statement.
const quotedWord = "'"

// nextWord gives a token, and its text in upper case. first says that a statement would start here.
func (s *splitter) nextWord(first bool) (token sqlscan.Token, word string) {
	for token = s.scanner.Next(); ; token = s.scanner.Next() {
		if first && token.Is("DELIMITER") && s.takeDelimiter() || token.Kind == sqlscan.Symbol && token.Text[0] < ' ' {
			continue
		}
		switch {
		case token.Kind == sqlscan.String, token.Kind == sqlscan.QuotedName:
			return token, quotedWord
		case token.Text == "@", token.Text == ".":
			// With its @ or its dot, a name is never taken for a keyword.
			if name := s.scanner.Peek(); name.Kind == sqlscan.Word && name.Start == token.End() {
				s.scanner.Next()
			}
		}
		return token, strings.ToUpper(s.script[token.Start:s.scanner.Offset])
	}
}

// takeDelimiter reads the rest of the command's line, and reports false if it names none.
func (s *splitter) takeDelimiter() bool {
	ahead := s.scanner
	arguments := strings.Fields(ahead.RestOfLine())
	if len(arguments) == 0 {
		return false
	}
	if ahead.Delimiter = strings.Trim(arguments[0], "'\"`"); ahead.Delimiter == ";" {
		ahead.Delimiter = ""
	}
	s.scanner = ahead
	return true
}
