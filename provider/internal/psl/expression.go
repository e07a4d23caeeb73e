package psl

import (
	"encoding/json"
	"strings"
)

func (p *parser) expression(depth int) expression {
	e := expression{location: p.location}
	switch {
	case depth >= MaxDepth:
		p.fail("values are nested more than %d deep", MaxDepth)
	case p.sees(`"`):
		e.kind, e.text = stringExpression, p.quoted()
	case p.accept("["):
		e.kind = listExpression
		e.items, _ = p.items("]", depth+1)
	case p.accept("{"):
		e.kind = objectExpression
		e.items, _ = p.items("}", depth+1)
	default:
		if e.text = p.number(); e.text != "" {
			e.kind = numberExpression
		} else if e.text = p.word(continuesPath); e.text == "" {
			p.fail("expected a value")
		} else if p.accept("(") {
			e.kind = callExpression
			e.items, e.trailingComma = p.items(")", depth+1)
		}
	}
	return e
}

// items reads up to and including the closing bracket.
func (p *parser) items(closing string, depth int) (items []argument, trailingComma bool) {
	for !p.failed && !p.accept(closing) {
		var name string
		if closing != "]" {
			name = p.label()
		}
		if closing == "}" && name == "" {
			p.fail("expected an entry such as `name: value`")
			break
		}
		items = collect(p, items, argument{name, p.expression(depth)})
		switch {
		case p.failed || p.sees(closing):
		case !p.accept(","):
			p.fail("expected \",\" or %q", closing)
		case p.sees(closing):
			if trailingComma = true; closing != ")" {
				p.fail("remove the comma before %q", closing)
			}
		}
	}
	return items, trailingComma
}

// label takes the `name:` before a value, or nothing.
func (p *parser) label() string {
	start := p.location
	if name := p.word(continuesWord); name != "" && p.accept(":") {
		return name
	}
	p.location = start
	return ""
}

func (p *parser) number() string {
	unsigned := strings.TrimPrefix(p.rest(), "-")
	after := strings.TrimLeftFunc(unsigned, isDigit)
	if len(after) == len(unsigned) {
		return ""
	}
	if len(after) > 1 && after[0] == '.' && isDigit(rune(after[1])) {
		after = strings.TrimLeftFunc(after[1:], isDigit)
	}
	number := p.advance(len(p.rest()) - len(after))
	p.skipSpaces()
	return number
}

// quoted takes a string, whose escapes are JSON's.
func (p *parser) quoted() string {
	if !p.sees(`"`) {
		p.fail("expected a string")
		return ""
	}
	rest, end := p.rest(), 1
	for escaped := false; end < len(rest) && rest[end] != '\n' && (escaped || rest[end] != '"'); end++ {
		escaped = !escaped && rest[end] == '\\'
	}
	if end == len(rest) || rest[end] == '\n' {
		p.fail("this string has no closing quote")
		return ""
	}
	text := rest[1:end]
	if strings.ContainsFunc(text, func(r rune) bool { return r == '\\' || r < ' ' }) {
		var valid bool
		if text, valid = unescape(rest[:end+1]); !valid {
			p.fail(`this string has a control character or an unknown escape: write a tab as \t and a backslash as \\`)
			return ""
		}
	}
	p.advance(end + 1)
	p.skipSpaces()
	return text
}

func unescape(quoted string) (text string, valid bool) {
	if json.Unmarshal([]byte(quoted), &text) != nil {
		return "", false
	}
	// Half a surrogate pair is decoded as U+FFFD, with no error.
	written := strings.Count(quoted, "\uFFFD") + strings.Count(strings.ToLower(quoted), `\ufffd`)
	return text, strings.Count(text, "\uFFFD") <= written
}
