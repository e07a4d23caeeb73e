package prismaconfig

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/tdewolff/parse/v2/js"
)

func (m *module) evaluate(expression js.IExpr) value {
	v := m.valueOf(expression)
	if m.copied += size(v); m.copied > maxCopied {
		return escape(v)
	}
	return v
}

func (m *module) valueOf(expression js.IExpr) value {
	switch e := expression.(type) {
	case *js.LiteralExpr:
		return literal(e)
	case *js.TemplateExpr:
		if e.Tag == nil {
			return m.template(e)
		}
	case *js.Var:
		return m.lookUp(string(e.Name()))
	case *js.ImportMetaExpr:
		return &object{fields: map[string]value{"url": fileURL(m.file), "filename": m.file, "dirname": filepath.Dir(m.file)}, open: true}
	case *js.GroupExpr:
		return m.evaluate(e.X)
	case *js.ArrayExpr:
		return m.list(e.List)
	case *js.ObjectExpr:
		return m.object(e)
	case *js.DotExpr:
		return member(m.evaluate(e.X), e.Y.String())
	case *js.IndexExpr:
		owner := m.evaluate(e.X)
		if key, known := m.evaluate(e.Y).(string); known {
			return member(owner, key)
		}
		return escape(owner)
	case *js.CondExpr:
		m.evaluate(e.Cond)
		return either(m.evaluate(e.X), m.evaluate(e.Y))
	case *js.UnaryExpr:
		return m.unary(e)
	case *js.BinaryExpr:
		return m.binary(e)
	case *js.CallExpr:
		return m.call(e.X, e.Args)
	case *js.NewExpr:
		if e.Args != nil {
			return m.call(e.X, *e.Args)
		}
	}
	return m.skip(expression)
}

func literal(e *js.LiteralExpr) value {
	switch e.TokenType {
	case js.StringToken:
		return unquote(e.Data)
	case js.NullToken:
		return nil
	case js.ImportToken:
		return reference("require")
	}
	return unknown{}
}

func (m *module) template(e *js.TemplateExpr) value {
	var joined value = ""
	for _, part := range e.List {
		// A part runs from "`" or "}" to "${".
		joined = m.concatenate(m.concatenate(joined, unquote(part.Value[:len(part.Value)-1])), m.evaluate(part.Expr))
	}
	return m.concatenate(joined, unquote(e.Tail))
}

func (m *module) concatenate(a, b value) value {
	left, leftKnown := a.(string)
	right, rightKnown := b.(string)
	if m.copied += len(left); !leftKnown || !rightKnown || m.copied > maxCopied {
		return unknown{}
	}
	return left + right
}

// unquote drops a string's delimiters. Of JavaScript's escapes, esbuild leaves only those that Go has too, and an escaped delimiter.
func unquote(quoted []byte) string {
	var text strings.Builder
	for rest := string(quoted[1 : len(quoted)-1]); rest != ""; {
		char, _, tail, err := strconv.UnquoteChar(rest, 0)
		if err != nil {
			char, tail = rune(rest[1]), rest[2:]
		}
		text.WriteRune(char)
		rest = tail
	}
	return text.String()
}

func (m *module) list(elements []js.Element) *list {
	built := &list{}
	for _, element := range elements {
		item := m.evaluate(element.Value)
		if inner, known := item.(*list); element.Spread && known && !inner.escaped {
			built.items = append(built.items, inner.items...)
		} else if element.Spread {
			built.items = append(built.items, unknown{})
		} else {
			built.items = append(built.items, item)
		}
	}
	return built
}

func (m *module) object(e *js.ObjectExpr) value {
	built := newObject()
	for _, property := range e.List {
		name, v := property.Name, m.evaluate(property.Value)
		if method, ok := property.Value.(*js.MethodDecl); ok {
			name = &method.Name.PropertyName
		}
		if property.Spread {
			built.spread(v)
		} else if key, known := m.key(name); known {
			built.set(key, v)
		} else {
			built.spread(escape(v))
		}
	}
	return built
}

func (m *module) key(name *js.PropertyName) (key string, known bool) {
	switch {
	case name == nil:
	case name.IsComputed():
		key, known = m.evaluate(name.Computed).(string)
	case name.Literal.TokenType == js.StringToken:
		return unquote(name.Literal.Data), true
	default:
		return string(name.Literal.Data), true
	}
	return key, known
}

func (m *module) unary(e *js.UnaryExpr) value {
	switch e.Op {
	case js.AwaitToken:
		return m.evaluate(e.X)
	case js.VoidToken:
		m.evaluate(e.X)
		return nil
	case js.NotToken, js.TypeofToken:
		m.evaluate(e.X)
		return unknown{}
	}
	return m.skip(e)
}

func (m *module) binary(e *js.BinaryExpr) value {
	switch e.Op {
	case js.AddToken:
		return m.concatenate(m.evaluate(e.X), m.evaluate(e.Y))
	case js.AndToken:
		// A false left side is spread as undefined is.
		m.evaluate(e.X)
		return either(nil, m.evaluate(e.Y))
	case js.OrToken, js.NullishToken:
		return either(m.evaluate(e.X), m.evaluate(e.Y))
	case js.EqEqToken, js.EqEqEqToken, js.NotEqToken, js.NotEqEqToken:
		m.evaluate(e.X)
		m.evaluate(e.Y)
		return unknown{}
	}
	return m.skip(e)
}
