// Package sqlscan reads SQL as each server's lexer does. Everything that splits, masks or reads SQL builds on it.
//
// It makes one pass and allocates nothing: a token is a part of the text, with its offset.
//
//	for token := range sqlscan.PostgreSQL.Tokens(body) {
//		if token.IsName() && token.Name() == column { ... }
//	}
//
// To read the body of a function, scan the Value of its String token.
package sqlscan

import "strings"

// Dialect is one server's lexical rules.
type Dialect uint8

// The dialects. MySQL is also MariaDB.
const (
	PostgreSQL Dialect = iota
	MySQL
	SQLite
)

// Kind is the sort of a token.
type Kind uint8

const (
	// End is the kind of the empty token at the end of the text.
	End Kind = iota
	// Word is a keyword, or an identifier without quotes.
	Word
	// QuotedName is an identifier in quotes.
	QuotedName
	// String is a literal in quotes or dollar quotes, with its prefix, such as E or X.
	String
	// Number is a numeric literal without its sign.
	Number
	// Symbol is any other single character, so the cast :: is two tokens.
	Symbol
	// Comment is returned on request, and always if it is never closed, since it may then hide statements.
	Comment
	// Executable is either end of MySQL's /*! ... */, whose content the server runs.
	Executable
	// Delimiter is the scanner's Delimiter.
	Delimiter
)

// Token is a part of the text.
type Token struct {
	// Text is as written, and Start is its offset in bytes.
	Text  string
	Start int
	Kind  Kind
	// Unclosed says that a quote or a comment runs to the end of the text.
	Unclosed bool

	dialect Dialect
	// escapes says that a backslash in the string starts an escape.
	escapes bool
}

// End is the offset after the token.
func (t Token) End() int { return t.Start + len(t.Text) }

// Is reports whether the token is one of the keywords or symbols, which are given in upper case. Nothing in quotes is.
func (t Token) Is(words ...string) bool {
	if t.Kind != Word && t.Kind != Symbol {
		return false
	}
	for _, word := range words {
		// Equal lengths keep out the letters beyond ASCII that Unicode folds to K and S.
		if len(word) == len(t.Text) && strings.EqualFold(word, t.Text) {
			return true
		}
	}
	return false
}

// IsName reports whether the token could be an identifier.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == QuotedName }

// Starts reports whether the tokens begin with one of the phrases, such as "CREATE UNIQUE INDEX".
func Starts(tokens []Token, phrases ...string) bool {
	for _, phrase := range phrases {
		if startsWith(tokens, phrase) {
			return true
		}
	}
	return false
}

func startsWith(tokens []Token, phrase string) bool {
	for _, token := range tokens {
		size := len(token.Text)
		if size >= len(phrase) {
			return token.Is(phrase)
		}
		if phrase[size] != ' ' || !token.Is(phrase[:size]) {
			return false
		}
		phrase = phrase[size+1:]
	}
	return false
}

// Index returns the place of the first token that is one of the keywords or symbols, or -1.
func Index(tokens []Token, words ...string) int {
	for i, token := range tokens {
		if token.Is(words...) {
			return i
		}
	}
	return -1
}
