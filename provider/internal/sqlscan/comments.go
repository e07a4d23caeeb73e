package sqlscan

import "strings"

// sandboxMark starts a dump of MariaDB's. It is for the client, under a version that no server has.
const sandboxMark = "/*M!999999"

// readComment reports false, and stays in place, if no comment starts here.
func (s *Scanner) readComment(token *Token) bool {
	mysql := s.dialect == MySQL
	switch {
	// MySQL reads 1--1 as a subtraction.
	case s.byteAt(0) == '-' && s.byteAt(1) == '-' && (!mysql || s.byteAt(2) <= ' '), mysql && s.byteAt(0) == '#':
		token.Kind = Comment
		s.skipLine()
	case mysql && !strings.HasPrefix(s.text[s.Offset:], sandboxMark) && (s.take("/*!") || s.take("/*M!")):
		token.Kind, s.inExecutable = Executable, true
		s.skipWhile(isDigit)
	case s.inExecutable && s.take("*/"):
		token.Kind, s.inExecutable = Executable, false
	case s.take("/*"):
		token.Kind, token.Unclosed = Comment, !s.skipBlockComment()
	default:
		return false
	}
	return true
}

// skipLine stops before the line's end.
func (s *Scanner) skipLine() {
	s.skipWhile(func(c byte) bool { return c != '\n' && (c != '\r' || !s.CREndsLine) })
}

// skipBlockComment counts nested comments on PostgreSQL. The others end a comment at the first */.
func (s *Scanner) skipBlockComment() (closed bool) {
	for depth := 1; depth > 0; {
		switch {
		case s.Offset == len(s.text):
			return false
		case s.take("*/"):
			depth--
		case s.dialect == PostgreSQL && s.take("/*"):
			depth++
		default:
			s.Offset++
		}
	}
	return true
}
