package psl

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner is a cursor over one source.
type scanner struct {
	location
	problems *problems
	// failed is set by the first mistake of a line, and silences those that follow from it.
	failed bool
	// unclosed is set once a "/*" has no end, so that later ones do not search again.
	unclosed bool
	// onComment, if set, is told of each comment.
	onComment func(span)
}

func (s *scanner) rest() string { return s.src.Text[s.offset:] }

func (s *scanner) done() bool { return s.rest() == "" }

func (s *scanner) sees(text string) bool { return strings.HasPrefix(s.rest(), text) }

func (s *scanner) advance(length int) string {
	text := s.rest()[:length]
	s.offset += int32(length)
	s.line += int32(strings.Count(text, "\n"))
	return text
}

func (s *scanner) takeWhile(accepts func(rune) bool) string {
	return s.advance(len(s.rest()) - len(strings.TrimLeftFunc(s.rest(), accepts)))
}

func (s *scanner) skipSpaces() {
	s.takeWhile(func(r rune) bool {
		return r == ' ' || r == '\t' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r)
	})
}

// accept takes text, and the spaces after it, if it comes next.
func (s *scanner) accept(text string) bool {
	if !s.sees(text) {
		return false
	}
	s.advance(len(text))
	s.skipSpaces()
	return true
}

func (s *scanner) expect(text string) {
	if !s.failed && !s.accept(text) {
		s.fail("expected %q", text)
	}
}

func (s *scanner) fail(format string, args ...any) {
	if !s.failed {
		s.problems.add(s.location, format, args...)
	}
	s.failed = true
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func startsWord(r rune) bool { return unicode.IsLetter(r) || isDigit(r) }

func continuesWord(r rune) bool { return startsWord(r) || r == '_' || r == '-' }

func continuesPath(r rune) bool { return continuesWord(r) || r == '.' }

// word takes a name and the spaces after it, or nothing.
func (s *scanner) word(continues func(rune) bool) string {
	if first, _ := utf8.DecodeRuneInString(s.rest()); !startsWord(first) {
		return ""
	}
	word := s.takeWhile(continues)
	s.skipSpaces()
	return word
}

func (s *scanner) lineLength() int {
	line, _, _ := strings.Cut(s.rest(), "\n")
	return len(line)
}

// comment takes one comment, if it comes next.
func (s *scanner) comment() bool {
	var length int
	switch {
	case s.sees("//"):
		length = s.lineLength()
	case s.sees("/*") && !s.unclosed:
		body, _, closed := strings.Cut(s.rest()[2:], "*/")
		if s.unclosed = !closed; s.unclosed {
			return false
		}
		length = len(body) + len("/**/")
	default:
		return false
	}
	if s.onComment != nil {
		s.onComment(span{int(s.offset), int(s.offset) + length})
	}
	s.advance(length)
	s.skipSpaces()
	return true
}

// skipBlank takes spaces, comments and line ends.
func (s *scanner) skipBlank() {
	s.skipSpaces()
	for s.accept("\n") || s.comment() { // The condition does the work.
	}
}

// endLine checks that nothing but a comment is left on the line.
func (s *scanner) endLine() {
	if s.failed {
		return
	}
	s.comment()
	if !s.sees("\n") && !s.done() {
		s.fail("expected the end of the line")
	}
}
