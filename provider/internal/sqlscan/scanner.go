package sqlscan

import (
	"iter"
	"slices"
	"strings"
)

// Scanner gives the tokens of a text, one at a time. A copy of it looks ahead without moving the original.
// Its fields may be changed between tokens.
type Scanner struct {
	// Offset is where the next token is looked for.
	Offset int
	// Comments makes comments into tokens.
	Comments bool
	// CREndsLine says that a carriage return ends a line comment by itself. Of the servers, only PostgreSQL holds that.
	CREndsLine bool
	// BackslashEscapes says that a backslash starts an escape in an ordinary string. That is MySQL's default.
	BackslashEscapes bool
	// Delimiter is what the DELIMITER command of MySQL's client has set. It ends a word too, as in END$$.
	Delimiter string

	dialect      Dialect
	text         string
	inExecutable bool
	// lineEnds are those before the offset counted.
	lineEnds, counted int
}

// Scan starts at the beginning of the text, under the server's default settings.
func (d Dialect) Scan(sql string) Scanner {
	return Scanner{dialect: d, text: sql, CREndsLine: d == PostgreSQL, BackslashEscapes: d == MySQL}
}

// Tokens yields the text's tokens, without its comments.
func (d Dialect) Tokens(sql string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := d.Scan(sql)
		for token := s.Next(); token.Kind != End && yield(token); token = s.Next() {
		}
	}
}

// List collects Tokens. The list takes many times the text's memory, so it is not for a whole script.
func (d Dialect) List(sql string) []Token { return slices.Collect(d.Tokens(sql)) }

// InExecutable reports whether the scanner is within MySQL's /*! ... */.
func (s *Scanner) InExecutable() bool { return s.inExecutable }

// Peek returns the next token without moving on.
func (s *Scanner) Peek() Token {
	ahead := *s
	return ahead.Next()
}

// Next returns the next token. At the end of the text, its kind is End.
func (s *Scanner) Next() Token {
	for {
		s.skipBlanks()
		token := Token{Start: s.Offset, dialect: s.dialect}
		if s.Offset < len(s.text) {
			s.read(&token)
		}
		if token.Kind != Comment || token.Unclosed || s.Comments {
			token.Text = s.text[token.Start:s.Offset]
			return token
		}
	}
}

// read moves past one token, and says what kind it is.
func (s *Scanner) read(token *Token) {
	switch c := s.text[s.Offset]; {
	case s.atDelimiter():
		token.Kind, s.Offset = Delimiter, s.Offset+len(s.Delimiter)
	case (c == '-' || c == '/' || c == '#' || c == '*') && s.readComment(token):
	case s.readQuoted(token):
	case isDigit(c), c == '.' && s.atFraction():
		token.Kind = s.readNumber()
	case isLetter(c), c == '$' && s.dialect != PostgreSQL:
		token.Kind = Word
		s.skipWord()
	default:
		token.Kind = Symbol
		s.Offset++
	}
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inWord(c byte) bool { return isLetter(c) || isDigit(c) || c == '$' }

func isBlank(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

// byteAt looks ahead by n bytes, and gives 0 past the end.
func (s *Scanner) byteAt(n int) byte {
	if s.Offset+n >= len(s.text) {
		return 0
	}
	return s.text[s.Offset+n]
}

func (s *Scanner) take(prefix string) bool {
	found := strings.HasPrefix(s.text[s.Offset:], prefix)
	if found {
		s.Offset += len(prefix)
	}
	return found
}

func (s *Scanner) skipWhile(is func(byte) bool) {
	for s.Offset < len(s.text) && is(s.text[s.Offset]) {
		s.Offset++
	}
}

// skipBlanks also skips a byte order mark, which is left between files that were joined.
func (s *Scanner) skipBlanks() {
	for s.skipWhile(isBlank); s.take("\uFEFF"); {
		s.skipWhile(isBlank)
	}
}

func (s *Scanner) atDelimiter() bool {
	return s.Delimiter != "" && !s.inExecutable && strings.HasPrefix(s.text[s.Offset:], s.Delimiter)
}

func (s *Scanner) skipWord() {
	for inWord(s.byteAt(0)) && !s.atDelimiter() {
		s.Offset++
	}
}

// atFraction tells the dot of .5 from that of a qualified name, or of the range 1..5.
func (s *Scanner) atFraction() bool {
	if !isDigit(s.byteAt(1)) {
		return false
	}
	return s.Offset == 0 || !inWord(s.byteAt(-1)) && strings.IndexByte(".\"`]", s.byteAt(-1)) < 0
}

// readNumber gives Word for one of MySQL's identifiers that start with a digit.
func (s *Scanner) readNumber() Kind {
	based := s.byteAt(0) == '0' && (s.byteAt(1) == 'x' || s.byteAt(1) == 'b')
	s.skipWhile(isDigit)
	whole := s.byteAt(0) != '.' || s.byteAt(1) == '.'
	if !whole {
		s.Offset++
		s.skipWhile(isDigit)
	}
	if next := s.byteAt(1); s.byteAt(0)|0x20 == 'e' && (isDigit(next) || (next == '+' || next == '-') && isDigit(s.byteAt(2))) {
		s.Offset += 2
		s.skipWhile(isDigit)
	}
	digitsEnd := s.Offset
	switch {
	case s.dialect != MySQL:
		// These take 0x1F and 1_000.
		s.skipWhile(func(c byte) bool { return isLetter(c) || isDigit(c) })
	case whole:
		if s.skipWord(); s.Offset > digitsEnd && !based {
			return Word
		}
	}
	return Number
}
