package formats

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// section is a part of a script that is split by itself.
type section struct {
	sql string
	// linesBefore is how many lines of the file come before it.
	linesBefore int
}

// sections splits one section after another, and gives each statement its line in the file.
type sections struct {
	left    []section
	split   func(string) history.Splitter
	current history.Splitter
	// adjust, if set, changes each statement.
	adjust func(*history.Statement)
}

func (s *sections) Clone() history.Splitter {
	clone := *s
	if s.current != nil {
		clone.current = s.current.Clone()
	}
	return &clone
}

func (s *sections) Next(list []history.Statement) ([]history.Statement, error) {
	if len(s.left) == 0 {
		return list, io.EOF
	}
	if s.current == nil {
		s.current = s.split(s.left[0].sql)
	}
	first, shift := len(list), s.left[0].linesBefore
	list, err := s.current.Next(list)
	for i := first; i < len(list); i++ {
		if list[i].Line += shift; list[i].Copy != nil {
			list[i].Copy.Line += shift
		}
		if s.adjust != nil {
			s.adjust(&list[i])
		}
	}
	if errors.Is(err, io.EOF) {
		s.left, s.current, err = s.left[1:], nil, nil
	} else if err != nil && shift > 0 {
		err = fmt.Errorf("in the part whose first line is the file's line %d, %w", shift+1, err)
	}
	return list, err
}

// refused is the splitter of a script that cannot run. The runner splits every pending script before it runs any.
type refused struct{ err error }

func (r refused) Clone() history.Splitter { return r }

func (r refused) Next(list []history.Statement) ([]history.Statement, error) { return list, r.err }

// writtenIn is the refusal of a migration that is a program.
func writtenIn(language string, m history.Migration) history.Splitter {
	return refused{failure.New(failure.Permanent, "", "migration %s is written in %s, which cannot be run here, so nothing was run",
		m.Name, language).WithHint("Run the folder's own tool, with %s.\nOr make its change by hand, then:   dbmigrate resolve --applied %q",
		input.Engine.Is("command"), m.Name)}
}

// line is one line of a script, without its end.
type line struct {
	text string
	// number counts from 1. start and next are the offsets of this line and of the one after it.
	number, start, next int
}

// lines takes LF, CRLF and CR alike as the end of a line.
func lines(script string) iter.Seq[line] {
	return func(yield func(line) bool) {
		for start, number := 0, 1; start < len(script); number++ {
			end, next := len(script), len(script)
			if at := strings.IndexAny(script[start:], "\r\n"); at >= 0 {
				if end, next = start+at, start+at+1; strings.HasPrefix(script[end:], "\r\n") {
					next++
				}
			}
			if !yield(line{script[start:end], number, start, next}) {
				return
			}
			start = next
		}
	}
}

// onlyComments reports whether a text has nothing but blank lines and line comments.
func onlyComments(text string) bool {
	for l := range lines(text) {
		if trimmed := strings.TrimSpace(l.text); trimmed != "" && !strings.HasPrefix(trimmed, "--") {
			return false
		}
	}
	return true
}

// asFewTransactions is for a format whose tool sends a script whole, or in one transaction.
type asFewTransactions struct{}

func (asFewTransactions) Transactions(history.Migration) history.TransactionRule {
	return history.FewestTransactions
}
