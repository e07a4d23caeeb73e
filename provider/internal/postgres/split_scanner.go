package postgres

import "strings"

// scanner reads SQL as the server's lexer does, in one pass. What is left open runs to the end of
// the text, for the server to reject.
type scanner struct {
	text string
	at   int
	// unclosed says that a block comment starts here and never ends.
	unclosed bool
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// next returns the next token and its place, or nothing at the end. Words come in upper case.
func (s *scanner) next() (token string, start int) {
	s.skipBlanks()
	if start = s.at; start == len(s.text) {
		return "", start
	}
	c := s.text[start]
	s.at++
	switch {
	case s.unclosed:
		s.at = len(s.text)
	case c == '\'', c == '"':
		s.skipQuoted(c, false)
	case c|0x20 == 'e' && s.take("'"):
		s.skipQuoted('\'', true)
	case isLetter(c):
		s.skipWhile(func(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' })
		return strings.ToUpper(s.text[start:s.at]), start
	case c == '$':
		s.skipDollarQuoted(start)
	}
	return s.text[start:s.at], start
}

func (s *scanner) take(prefix string) bool {
	found := strings.HasPrefix(s.text[s.at:], prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

func (s *scanner) skipWhile(is func(byte) bool) {
	for s.at < len(s.text) && is(s.text[s.at]) {
		s.at++
	}
}

// skipSpace skips white space and line comments.
func (s *scanner) skipSpace() {
	for {
		s.skipWhile(func(c byte) bool { return c == ' ' || c >= '\t' && c <= '\r' })
		if !s.take("--") {
			return
		}
		s.skipWhile(func(c byte) bool { return c != '\n' && c != '\r' })
	}
}

// skipBlanks stops at a block comment that is not closed, so that it hides no statement.
func (s *scanner) skipBlanks() {
	for s.skipSpace(); !s.unclosed && s.take("/*"); s.skipSpace() {
		start := s.at - len("/*")
		for depth := 1; depth > 0; {
			switch {
			case s.at == len(s.text):
				s.at, s.unclosed = start, true
				return
			case s.take("/*"):
				depth++
			case s.take("*/"):
				depth--
			default:
				s.at++
			}
		}
	}
}

func (s *scanner) skipQuoted(mark byte, escapes bool) {
	for s.at < len(s.text) {
		c := s.text[s.at]
		s.at++
		switch {
		case c == '\\' && escapes:
			s.at = min(s.at+1, len(s.text))
		case c == mark && !s.take(string(mark)) && (!escapes || !s.continued()):
			return
		}
	}
}

// continued steps into a string that goes on from the last one after a line break, and so keeps its escapes.
func (s *scanner) continued() bool {
	end := s.at
	if s.skipSpace(); strings.ContainsAny(s.text[end:s.at], "\r\n") && s.take("'") {
		return true
	}
	s.at = end
	return false
}

func (s *scanner) skipDollarQuoted(start int) {
	if s.at < len(s.text) && isLetter(s.text[s.at]) {
		s.skipWhile(func(c byte) bool { return isLetter(c) || isDigit(c) })
	}
	if !s.take("$") {
		s.at = start + 1
		return
	}
	_, rest, _ := strings.Cut(s.text[s.at:], s.text[start:s.at])
	s.at = len(s.text) - len(rest)
}

func tokens(sql string) []string {
	var all []string
	s := scanner{text: sql}
	for token, _ := s.next(); token != ""; token, _ = s.next() {
		all = append(all, token)
	}
	return all
}
