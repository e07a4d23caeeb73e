package sqlscan

import (
	"fmt"
	"strings"
)

// CountLineEnds counts LF, CRLF and CR alike.
func CountLineEnds(text string) int {
	count := strings.Count(text, "\n")
	if returns := strings.Count(text, "\r"); returns > 0 {
		count += returns - strings.Count(text, "\r\n")
	}
	return count
}

// Line is the line, from 1, of a token's offset. Offsets must be asked for in order, so that no line is counted twice.
func (s *Scanner) Line(offset int) int {
	s.lineEnds += CountLineEnds(s.text[s.counted:offset])
	s.counted = offset
	return s.lineEnds + 1
}

// RestOfLine moves to the end of the line, and returns what it passed. Clients read their own commands by lines.
func (s *Scanner) RestOfLine() string {
	start := s.Offset
	s.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
	return s.text[start:s.Offset]
}

// CopyData reads the rows that psql feeds to a COPY FROM STDIN: the lines after this one, up to one that holds only \.
// Without such a line, it reads to the end of the text and reports false.
func (s *Scanner) CopyData() (rows string, start int, closed bool) {
	s.RestOfLine()
	s.take("\r")
	s.take("\n")
	for start = s.Offset; ; {
		at := strings.Index(s.text[s.Offset:], `\.`)
		if at < 0 {
			s.Offset = len(s.text)
			return s.text[start:], start, false
		}
		s.Offset += at + 2
		before, after := s.byteAt(-3), s.byteAt(0)
		if (before == '\n' || before == '\r') && (after == '\n' || after == '\r' || after == 0) {
			return s.text[start : s.Offset-2], start, true
		}
	}
}

// IndexFold is strings.Index without regard to the case of ASCII letters, and with no copy of the text.
// The word is in lower case and starts with a letter.
func IndexFold(text, word string) int {
	for i := 0; i+len(word) <= len(text); i++ {
		if text[i]|0x20 == word[0] && strings.EqualFold(text[i:i+len(word)], word) {
			return i
		}
	}
	return -1
}

// Mentions reports whether IndexFold finds the word, be it in a string or a comment.
func Mentions(text, word string) bool { return IndexFold(text, word) >= 0 }

// EndCommentsWithLF readies a script with CR line ends for MySQL or SQLite, which would read a comment on to the next LF.
// Strings stay as they are. Where the script also has LF line ends, what follows the CR may be meant as SQL or as comment,
// and that is an error.
func (d Dialect) EndCommentsWithLF(script string) (string, error) {
	if strings.Count(script, "\r") == strings.Count(script, "\r\n") {
		return script, nil
	}
	mixed := strings.Contains(strings.TrimRight(script, " \t\r\n"), "\n")
	var mended strings.Builder
	s := d.Scan(script)
	s.Comments, s.CREndsLine = true, true
	for token := s.Next(); token.Kind != End; token = s.Next() {
		if token.Kind != Comment || token.Text[0] == '/' || s.byteAt(0) != '\r' {
			continue
		}
		if !mixed {
			mended.Grow(len(script) - mended.Len())
			mended.WriteString(script[mended.Len():token.End()])
			mended.WriteByte('\n')
		} else if rest := strings.TrimLeft(script[token.End():], " \t\r"); rest != "" && rest[0] != '\n' {
			return "", fmt.Errorf("the comment at line %d ends with a CR alone, though other lines end with LF, so it is not clear "+
				"whether SQL follows. Save the script with one kind of line end", s.Line(token.Start))
		}
	}
	if mended.Len() == 0 {
		return script, nil
	}
	mended.WriteString(script[mended.Len():])
	return mended.String(), nil
}
