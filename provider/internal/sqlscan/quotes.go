package sqlscan

import "strings"

// stringPrefixes are the letters that are one token with the string after them.
var stringPrefixes = [...]string{PostgreSQL: "benxBENX", MySQL: "bnxBNX", SQLite: "xX"}

// readQuoted reports false, and stays in place, if no string or quoted name starts here.
func (s *Scanner) readQuoted(token *Token) bool {
	first, prefix, postgres := s.byteAt(0), 0, s.dialect == PostgreSQL
	switch second := s.byteAt(1); {
	case postgres && first == '$':
		return s.readDollarQuoted(token)
	case second == '\'' && strings.IndexByte(stringPrefixes[s.dialect], first) >= 0:
		prefix = 1
	case second == '&' && postgres && first|0x20 == 'u':
		prefix = 2
	}
	mark := s.byteAt(prefix)
	switch {
	case mark == '\'', mark == '"' && s.dialect == MySQL:
		token.Kind, token.escapes = String, s.BackslashEscapes && prefix < 2 || first|0x20 == 'e'
	case mark == '"', mark == '`' && !postgres:
		token.Kind = QuotedName
	case mark == '[' && s.dialect == SQLite:
		token.Kind, mark = QuotedName, ']'
	default:
		return false
	}
	s.Offset += prefix + 1
	for token.Unclosed = !s.skipQuoted(mark, token.escapes); postgres && token.Kind == String && s.continuesString(); {
		token.Unclosed = !s.skipQuoted(mark, token.escapes)
	}
	return true
}

// skipQuoted moves past the closing mark. A doubled mark stands for itself.
func (s *Scanner) skipQuoted(mark byte, escapes bool) (closed bool) {
	for s.Offset < len(s.text) {
		c := s.text[s.Offset]
		s.Offset++
		switch {
		case c == '\\' && escapes:
			s.Offset = min(s.Offset+1, len(s.text))
		case c != mark:
		case mark == ']' || s.byteAt(0) != mark:
			return true
		default:
			s.Offset++
		}
	}
	return false
}

// continuesString steps into a string that follows the last one after a line break. PostgreSQL reads the two as one.
func (s *Scanner) continuesString() bool {
	end := s.Offset
	for s.skipWhile(isBlank); s.take("--"); s.skipWhile(isBlank) {
		s.skipLine()
	}
	if strings.ContainsAny(s.text[end:s.Offset], "\r\n") && s.take("'") {
		return true
	}
	s.Offset = end
	return false
}

func (s *Scanner) readDollarQuoted(token *Token) bool {
	s.Offset++
	if isLetter(s.byteAt(0)) {
		s.skipWhile(func(c byte) bool { return isLetter(c) || isDigit(c) })
	}
	if !s.take("$") {
		s.Offset = token.Start
		return false
	}
	_, rest, closed := strings.Cut(s.text[s.Offset:], s.text[token.Start:s.Offset])
	token.Kind, token.Unclosed, s.Offset = String, !closed, len(s.text)-len(rest)
	return true
}
