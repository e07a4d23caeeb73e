package psl

import (
	"slices"
	"strings"
)

// parser reads one file's blocks. After a mistake it goes on with the next line.
type parser struct {
	scanner
	// keeps says by its keyword whether a block is collected, and keeping says so of the current one. Other blocks are only checked.
	keeps   func(keyword string) bool
	keeping bool
	// parts counts what has been read, collected or not. If stops is set, reading ends at excessLine once the count passes MaxParts.
	parts      int
	excessLine int32
	stops      bool
	// onConnection, if set, is told of each connection setting.
	onConnection func(span)
	// onSkipped, if set, is told of text that was passed over, and of its block if it is in one.
	onSkipped func(span, *block)
}

func newParser(src *source, found *problems, keeps func(keyword string) bool) *parser {
	return &parser{scanner: scanner{location: location{src: src, line: 1}, problems: found}, keeps: keeps}
}

func keepAll(string) bool  { return true }
func keepNone(string) bool { return false }

// collect counts a part, and adds it to the list if its block is wanted.
func collect[T any](p *parser, list []T, part T) []T {
	if p.parts++; p.parts == MaxParts+1 {
		p.excessLine = p.line
	}
	p.failed = p.failed || p.stopped()
	if !p.keeping {
		return list
	}
	if len(list) == cap(list) {
		// Append grows a long list by a quarter at a time, which copies it five times over.
		list = slices.Grow(list, len(list))
	}
	return append(list, part)
}

func (p *parser) stopped() bool { return p.stops && p.parts > MaxParts }

var keywords = []string{"model", "enum", "view", "type", "datasource", "generator"}

func (p *parser) blocks() []*block {
	var blocks []*block
	// Of several stray lines in a row, only the first is reported.
	stray := false
	for p.skipBlank(); !p.done() && !p.stopped(); p.skipBlank() {
		start := p.location
		b := p.header()
		if b == nil {
			p.location, p.failed = start, stray
			p.fail("expected a block such as `model Name {`: model, enum, view, datasource or generator")
			p.skipLine(start, nil)
		} else {
			p.keeping = p.keeps(b.keyword)
			p.body(b)
			blocks = collect(p, blocks, b)
		}
		stray = b == nil
	}
	return blocks
}

// header reads a block's first line. If that fails, it returns nil and leaves the cursor anywhere on the line.
func (p *parser) header() *block {
	i := slices.IndexFunc(keywords, p.accept)
	if i < 0 {
		return nil
	}
	at := p.location
	name := p.word(continuesWord)
	if name == "" || !p.accept("{") {
		return nil
	}
	return &block{location: at, keyword: keywords[i], name: name}
}

func (p *parser) seesHeader() bool {
	start := p.location
	found := p.header() != nil
	p.location = start
	return found
}

func (p *parser) body(b *block) {
	// Prisma ignores whatever follows the brace on its line, so a field written there is in no database.
	p.skipLine(p.location, b)
	for p.skipBlank(); !p.stopped() && !p.accept("}"); p.skipBlank() {
		if p.done() || p.seesHeader() {
			p.problems.add(b.location, "%s %q has no closing \"}\" on a line of its own", b.keyword, b.name)
			break
		}
		start := p.location
		switch {
		case b.keyword == "datasource" || b.keyword == "generator":
			p.property(b)
		case p.accept("@@"):
			b.attributes = collect(p, b.attributes, p.attribute(start))
		default:
			b.members = collect(p, b.members, p.member(b.keyword != "enum"))
		}
		p.endLine()
		if p.failed {
			p.skipLine(start, b)
		}
	}
	if b.keyword == "datasource" {
		p.src.datasources = append(p.src.datasources, span{int(b.offset), int(p.offset)})
	}
}

func (p *parser) skipLine(start location, in *block) {
	p.advance(p.lineLength())
	p.failed = false
	if p.onSkipped != nil {
		p.onSkipped(span{int(start.offset), int(p.offset)}, in)
	}
}

func (p *parser) property(b *block) {
	start := p.location
	name := p.word(continuesWord)
	if name == "" || !p.accept("=") {
		p.fail("expected a setting such as `name = value`")
		return
	}
	b.properties = collect(p, b.properties, argument{name, p.expression(0)})
	if p.onConnection != nil && b.keyword == "datasource" && strings.HasSuffix(strings.ToLower(name), "url") {
		p.onConnection(span{int(start.offset), int(p.offset)})
	}
}

func (p *parser) member(typed bool) *member {
	m := &member{location: p.location}
	if m.name = p.word(continuesWord); m.name == "" {
		p.fail("expected a name that starts with a letter, a @@attribute or \"}\"")
	} else if typed {
		p.fieldType(m)
	}
	for start := p.location; !p.failed && p.accept("@"); start = p.location {
		m.attributes = collect(p, m.attributes, p.attribute(start))
	}
	return m
}

func (p *parser) fieldType(m *member) {
	if m.unsupported = p.accept("Unsupported("); m.unsupported {
		m.typeName = p.quoted()
		p.expect(")")
	} else if m.typeName = p.word(continuesWord); m.typeName == "" {
		p.fail("expected the type of field %q", m.name)
	}
	m.list = p.accept("[]")
	if m.list && p.sees("?") {
		p.fail("a list cannot be optional: use either Type[] or Type?")
	}
	m.optional = p.accept("?")
}

func (p *parser) attribute(start location) call {
	attribute := call{location: start, name: p.word(continuesPath)}
	if attribute.name == "" {
		p.fail("expected the name of an attribute")
	} else if p.accept("(") {
		attribute.arguments, attribute.trailingComma = p.items(")", 0)
	}
	return attribute
}
