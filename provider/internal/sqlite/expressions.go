package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// token is a word, a quoted text or a single other character, with its place in the source.
type token struct {
	text       string
	start, end int
}

var closers = map[byte]byte{'\'': '\'', '"': '"', '`': '`', '[': ']'}

// is reports whether the token is one of the keywords or signs, which are given in upper case.
func (t token) is(words ...string) bool { return slices.Contains(words, fold(t.text)) }

// name is the text without its quotes.
func (t token) name() string {
	closer, quoted := closers[t.text[0]]
	if !quoted {
		return t.text
	}
	return strings.ReplaceAll(t.text[1:len(t.text)-1], string([]byte{closer, closer}), string(closer))
}

// scan leaves out space and comments. With an error, it returns the tokens before the open quote.
func scan(sql string) ([]token, error) {
	var found []token
	scanner := sqlscan.SQLite.Scan(sql)
	for next := scanner.Next(); next.Kind != sqlscan.End && next.Kind != sqlscan.Comment; next = scanner.Next() {
		if next.Unclosed {
			return found, fmt.Errorf("the quote on line %d is never closed", scanner.Line(next.Start))
		}
		found = append(found, token{next.Text, next.Start, next.End()})
	}
	return found, nil
}

// tokens scans text that SQLite has accepted, or will judge for itself.
func tokens(sql string) []token {
	found, _ := scan(sql)
	return found
}

// starts reports whether the tokens begin with one of the phrases.
func starts(list []token, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool {
		words := strings.Fields(phrase)
		return len(list) >= len(words) && slices.EqualFunc(list[:len(words)], words, func(t token, word string) bool { return t.is(word) })
	})
}

// find returns the place of the first of the words, or -1.
func find(list []token, words ...string) int {
	return slices.IndexFunc(list, func(t token) bool { return t.is(words...) })
}

// span is the source from the first token to the last.
func span(sql string, list []token) string {
	if len(list) == 0 {
		return ""
	}
	return sql[list[0].start:list[len(list)-1].end]
}

// closing returns the place of the parenthesis that closes the one at open, or else the last place.
func closing(list []token, open int) int {
	depth := 0
	for i := open; i < len(list); i++ {
		switch list[i].text {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return len(list) - 1
}

// items returns what the first parentheses hold, cut at its commas, and the tokens after them.
func items(list []token) (parts [][]token, rest []token) {
	open := find(list, "(")
	if open < 0 {
		return nil, nil
	}
	end, from := closing(list, open), open+1
	for i := from; i <= end; i++ {
		if list[i].text == "(" {
			i = closing(list, i)
		} else if list[i].text == "," || i == end {
			parts, from = append(parts, list[from:i]), i+1
		}
	}
	return parts, list[end+1:]
}

// mentions reports whether the parentheses in the SQL, or what follows them, name the column.
func mentions(sql, column string) bool {
	list := tokens(sql)
	for i := max(find(list, "("), 0); i < len(list); i++ {
		if list[i].text[0] != '\'' && fold(list[i].name()) == fold(column) && !starts(list[i+1:], "(") {
			return true
		}
	}
	return false
}
