package psl

import (
	"strings"
	"unicode/utf8"
)

// source is a file with LF endings and no byte-order mark.
type source struct {
	File
	order int
	// datasources are the extents of the blocks that may hold a password.
	datasources []span
}

type span struct{ start, end int }

// location is a Position whose column has not been counted yet. That is done only for the few that are reported.
type location struct {
	src          *source
	offset, line int32
}

func (l location) lineSpan() span {
	text := l.src.Text
	rest, _, _ := strings.Cut(text[l.offset:], "\n")
	return span{strings.LastIndexByte(text[:l.offset], '\n') + 1, int(l.offset) + len(rest)}
}

func (l location) position() Position {
	before := l.src.Text[:l.offset]
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return Position{File: l.src.Name, Line: int(l.line), Column: column}
}

// block is a top-level declaration. Its keyword says whether it has members or properties.
type block struct {
	location
	keyword, name string
	members       []*member
	attributes    []call
	properties    []argument
}

// member is a field, or an enum's value, which has no type.
type member struct {
	location
	name string
	// typeName is the text inside Unsupported("...") when unsupported is set.
	typeName                    string
	unsupported, optional, list bool
	attributes                  []call
}

// call is an attribute or a function, with its arguments.
type call struct {
	location
	name      string
	arguments []argument
	// trailingComma is left to the caller, as Prisma allows it only in some calls.
	trailingComma bool
}

// argument has no name when it is positional.
type argument struct {
	name  string
	value expression
}

type expressionKind uint8

const (
	wordExpression expressionKind = iota
	stringExpression
	numberExpression
	callExpression
	listExpression
	objectExpression
)

// expression is a value. Its text is a word, an unescaped string, a number or a function's name.
type expression struct {
	location
	kind          expressionKind
	trailingComma bool
	text          string
	items         []argument
}

func (e *expression) call() call { return call{e.location, e.text, e.items, e.trailingComma} }

func (e *expression) isCall(name string) bool { return e.kind == callExpression && e.text == name }

// elements reads a lone value as a list of one, as Prisma does in most places.
func (e *expression) elements() []argument {
	if e.kind == listExpression {
		return e.items
	}
	return []argument{{value: *e}}
}
