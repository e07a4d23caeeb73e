package mysql

import (
	"fmt"
	"regexp"
	"strings"
)

// lexeme is a word in upper case, a sign, or opaque for anything in quotes.
type lexeme struct {
	text       string
	start, end int
}

const (
	opaque = "'"
	// boundary is the DELIMITER in force, if that is not a semicolon.
	boundary = "\x00"
	// versioned is either end of a /*! comment, whose content the server runs.
	versioned = "/*!"
)

var (
	// A dump of MariaDB's starts with a comment for the client, under a version that no server has.
	versionedStart = regexp.MustCompile(`^/\*M?!(\d*)`)
	delimiterLine  = regexp.MustCompile(`^(?i:DELIMITER)[ \t]+(\S+)[^\n]*`)
)

type scriptScanner struct {
	script    string
	at        int
	delimiter string
	// noEscapes is NO_BACKSLASH_ESCAPES.
	noEscapes, inVersioned bool
}

// next returns the empty lexeme at the script's end. first says that a statement would start here.
func (s *scriptScanner) next(first bool) (lexeme, error) {
	for s.at < len(s.script) {
		start, rest := s.at, s.script[s.at:]
		text, length := s.read(rest, first)
		if length < 0 {
			return lexeme{}, fmt.Errorf("the quote or comment that opens at line %d is never closed", 1+strings.Count(s.script[:start], "\n"))
		}
		if s.at += length; text != "" {
			return lexeme{text, start, s.at}, nil
		}
	}
	return lexeme{}, nil
}

// read gives no text for what is to be skipped, and a negative length for what has no end.
func (s *scriptScanner) read(rest string, first bool) (text string, length int) {
	if first {
		if command := delimiterLine.FindStringSubmatch(rest); command != nil {
			if s.delimiter = strings.Trim(command[1], "'\"`"); s.delimiter == ";" {
				s.delimiter = ""
			}
			return "", len(command[0])
		}
	}
	switch c := rest[0]; {
	case s.delimits(rest) && !s.inVersioned:
		return boundary, len(s.delimiter)
	case c <= ' ':
		return "", 1
	case c == '#', strings.HasPrefix(rest, "--") && (len(rest) == 2 || rest[2] <= ' '):
		line, _, _ := strings.Cut(rest, "\n")
		return "", len(line)
	case strings.HasPrefix(rest, "/*"):
		if opening := versionedStart.FindStringSubmatch(rest); opening != nil && opening[1] != "999999" {
			s.inVersioned = true
			return versioned, len(opening[0])
		}
		if comment, _, closed := strings.Cut(rest[2:], "*/"); closed {
			return "", len(comment) + len("/**/")
		}
		return "", -1
	case s.inVersioned && strings.HasPrefix(rest, "*/"):
		s.inVersioned = false
		return versioned, 2
	case c == '\'', c == '"', c == '`':
		return opaque, s.quotedLength(rest)
	case c == '@', c == '.', inWord(c):
		// With its @ or its dot, a name is never taken for a keyword.
		for length = 1; length < len(rest) && inWord(rest[length]) && !s.delimits(rest[length:]); {
			length++
		}
		return strings.ToUpper(rest[:length]), length
	}
	return rest[:1], 1
}

func (s *scriptScanner) delimits(rest string) bool {
	return s.delimiter != "" && strings.HasPrefix(rest, s.delimiter)
}

// quotedLength reads a doubled quote as the end of one text and the start of the next.
func (s *scriptScanner) quotedLength(rest string) int {
	for i := 1; i < len(rest); i++ {
		switch {
		case rest[i] == rest[0]:
			return i + 1
		case rest[i] == '\\' && rest[0] != '`' && !s.noEscapes:
			i++
		}
	}
	return -1
}

func inWord(c byte) bool {
	return c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
