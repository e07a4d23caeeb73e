package prismaconfig

import (
	"cmp"
	"path/filepath"

	"github.com/tdewolff/parse/v2/js"
)

// module is one file's top level, while it is being followed.
type module struct {
	*program
	file      string
	variables map[string]value
	// reassignable are the variables that are not constants, and mentioned those that appear in code which is not followed.
	reassignable, mentioned map[string]bool
	// exports are those of an ES module. exported has the variable behind each name, which is looked up at the end.
	exports  *object
	exported map[string]string
}

func newModule(p *program, file string) *module {
	exports, commonJS := newObject(), newObject()
	commonJS.set("exports", exports)
	return &module{
		program: p, file: file, reassignable: map[string]bool{}, mentioned: map[string]bool{},
		exports: newObject(), exported: map[string]string{},
		variables: map[string]value{
			"module": commonJS, "exports": exports, "__filename": file, "__dirname": filepath.Dir(file), "undefined": nil,
		},
	}
}

func (m *module) run(statements []js.IStmt) value {
	commonJS := m.variables["module"]
	// Functions and imports are hoisted.
	for _, statement := range statements {
		switch s := statement.(type) {
		case *js.FuncDecl:
			m.skip(s)
		case *js.ImportStmt:
			m.bindImports(s)
		}
	}
	for _, statement := range statements {
		m.statement(statement)
	}
	for name, variable := range m.exported {
		m.exports.set(name, m.lookUp(variable))
	}
	if len(m.exports.fields) > 0 || m.exports.open {
		return m.exports
	}
	return member(commonJS, "exports")
}

func (m *module) statement(statement js.IStmt) {
	switch s := statement.(type) {
	case *js.VarDecl:
		m.declare(s)
	case *js.ExportStmt:
		m.export(s)
	case *js.IfStmt:
		m.evaluate(s.Cond)
		m.skip(s.Body)
		m.skip(s.Else)
	case *js.ExprStmt:
		if assignment, ok := s.Value.(*js.BinaryExpr); ok && assignment.Op == js.EqToken {
			m.assign(assignment.X, m.evaluate(assignment.Y))
		} else {
			m.evaluate(s.Value)
		}
	default:
		m.skip(s)
	}
}

func (m *module) declare(declaration *js.VarDecl) (names []string) {
	var bind func(js.BindingElement, value)
	bind = func(element js.BindingElement, v value) {
		if v == nil && element.Default != nil {
			v = m.evaluate(element.Default)
		}
		switch binding := element.Binding.(type) {
		case *js.Var:
			name := string(binding.Name())
			names, m.reassignable[name] = append(names, name), declaration.TokenType != js.ConstToken
			m.bind(name, v)
		case *js.BindingObject:
			for _, item := range binding.List {
				key, known := m.key(item.Key)
				if !known {
					escape(v)
				}
				bind(item.Value, member(v, key))
			}
			if binding.Rest != nil {
				bind(js.BindingElement{Binding: binding.Rest}, escape(v))
			}
		default:
			escape(v)
		}
	}
	for _, element := range declaration.List {
		bind(element, nil)
	}
	return names
}

func (m *module) bind(name string, v value) {
	if m.variables[name] = v; m.mentioned[name] {
		m.mention(name)
	}
}

func (m *module) lookUp(name string) value {
	if v, declared := m.variables[name]; declared {
		return v
	}
	return reference(name)
}

func (m *module) assign(target js.IExpr, v value) {
	switch t := target.(type) {
	case *js.Var:
		m.bind(string(t.Name()), v)
		return
	case *js.DotExpr:
		if owner, known := m.evaluate(t.X).(*object); known {
			owner.set(t.Y.String(), v)
			return
		}
	}
	m.skip(target)
	escape(v)
}

func (m *module) bindImports(s *js.ImportStmt) {
	from := m.require(m.file, unquote(s.Module))
	if s.Default != nil {
		m.bind(string(s.Default), defaultExport(from))
	}
	for _, alias := range s.List {
		m.bind(string(alias.Binding), imported(from, alias))
	}
}

func imported(from value, alias js.Alias) value {
	switch name := cmp.Or(string(alias.Name), string(alias.Binding)); name {
	case "*":
		return from
	case "default":
		return defaultExport(from)
	default:
		return member(from, name)
	}
}

func (m *module) export(s *js.ExportStmt) {
	if declaration, ok := s.Decl.(*js.VarDecl); ok {
		for _, name := range m.declare(declaration) {
			m.exported[name] = name
		}
	} else if s.Default {
		m.exports.set("default", m.evaluate(s.Decl))
	} else {
		m.skip(s.Decl)
	}
	for _, alias := range s.List {
		switch name := string(alias.Binding); {
		case s.Module == nil:
			m.exported[name] = cmp.Or(string(alias.Name), name)
		case name == "*":
			m.exportAll(m.require(m.file, unquote(s.Module)))
		default:
			m.exports.set(name, imported(m.require(m.file, unquote(s.Module)), alias))
		}
	}
}

func (m *module) exportAll(from value) {
	other, known := from.(*object)
	if m.exports.open = m.exports.open || !known || other.open; !known {
		return
	}
	for name, v := range other.fields {
		if name != "default" && !m.exports.has(name) {
			m.exports.set(name, v)
		}
	}
}

// skip passes over code without following it. It could change any variable that it mentions, now or later.
func (m *module) skip(node js.INode) value {
	js.Walk(mentions{m}, node)
	return unknown{}
}

func (m *module) mention(name string) {
	m.mentioned[name] = true
	if escape(m.variables[name]); m.reassignable[name] {
		m.variables[name] = unknown{}
	}
}

type mentions struct{ *module }

func (v mentions) Enter(node js.INode) js.IVisitor {
	switch node := node.(type) {
	case *js.Var:
		v.mention(string(node.Name()))
	case *js.DotExpr:
		v.skip(node.X)
		return nil
	}
	return v
}

func (mentions) Exit(js.INode) {}
