// Package routine reads the body of a stored function or a trigger for the objects that it names. A server keeps such a
// body as text and records nothing of what it uses, so it lets a change through that breaks the next call.
package routine

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Body is what a routine names. A name has no namespace where the body gives it none.
type Body struct {
	Tables, Types []catalog.Name
	Columns       []Column
	Inserts       []Insert
	Constraints   []string
	Strings       []string
}

// Column is a name that the body uses as a column of one of the tables.
type Column struct {
	Name   string
	Tables []catalog.Name
}

// Insert is an INSERT statement.
type Insert struct {
	Table catalog.Name
	// Columns is empty where the statement lists none, and so fills the table's columns by position.
	Columns []string
	// Defaults marks one that has no list of columns because it fills none.
	Defaults bool
	// Values counts the items of its first row, other than a whole row such as NEW.*, whose tables are in Row.
	Values int
	Row    []catalog.Name
}

// Source is a routine's text, with what its definition says about it.
type Source struct {
	Dialect sqlscan.Dialect
	Text    string
	// Rows has the tables of each name that stands for a row, such as a trigger's "new" or a parameter.
	Rows map[string][]catalog.Name
	// Dynamic says that any string may be SQL, as in a language that is not SQL itself.
	Dynamic bool
}

// reader collects what a body names. It also keeps what one statement tells about the others, such as a variable's type.
type reader struct {
	Source
	body Body
	// seenWith has, for each bare name, the tables of the statements in which it appears. That is the best guess at a record's columns.
	seenWith map[string][]catalog.Name
	// fields are the qualified names whose qualifier is no table, alias or declared row.
	fields []catalog.Name
}

// Read finds the objects that a body names. Where a name could belong to any of several tables, it counts as a use of them all.
func Read(source Source) Body {
	r := &reader{Source: source, seenWith: map[string][]catalog.Name{}}
	r.Rows = map[string][]catalog.Name{}
	for name, tables := range source.Rows {
		r.Rows[name] = tables
	}
	tokens := withoutModifiers(source.Dialect, source.Dialect.List(source.Text))
	r.Dynamic = r.Dynamic || sqlscan.Index(tokens, "EXECUTE", "PREPARE") >= 0
	declaring := false
	for _, statement := range statements(tokens) {
		declaring = statement[0].Is("DECLARE") || declaring && !statement[0].Is("BEGIN") && source.Dialect == sqlscan.PostgreSQL
		if declaring {
			r.declaration(statement)
		}
		r.statement(statement, nil)
		r.dynamicSQL(statement)
	}
	for _, field := range r.fields {
		tables := r.seenWith[field.Namespace]
		if len(tables) == 0 {
			tables = slices.Concat(r.body.Tables, r.Rows["new"])
		}
		r.body.Columns = append(r.body.Columns, Column{field.Name, append(tables, catalog.Name{Name: field.Namespace})})
	}
	return r.body
}

// statements splits a body at semicolons, and before the words that start a block, so that an IF's condition is read by itself.
func statements(tokens []sqlscan.Token) [][]sqlscan.Token {
	var all [][]sqlscan.Token
	start, cases, merging := 0, 0, false
	for i, token := range tokens {
		switch {
		case token.Is("MERGE"):
			merging = true
		case token.Is("CASE"):
			cases++
		case token.Is("END") && cases > 0:
			cases--
		case token.Is(";"), token.Is("BEGIN", "DECLARE", "LOOP"), token.Is("THEN") && cases == 0 && !merging:
			if i > start {
				all = append(all, tokens[start:i])
			}
			if start, cases, merging = i, 0, false; token.Is(";") {
				start++
			}
		}
	}
	if start < len(tokens) {
		all = append(all, tokens[start:])
	}
	return all
}

// declaration notes a variable's type, which may be a table's row type.
func (r *reader) declaration(tokens []sqlscan.Token) {
	tokens = slices.DeleteFunc(slices.Clone(tokens), func(t sqlscan.Token) bool { return t.Is("DECLARE", "CONSTANT") })
	if len(tokens) < 2 || !tokens[0].IsName() || !tokens[1].IsName() || tokens[1].Is("RECORD", "CURSOR", "ALIAS") {
		return
	}
	name, end := r.qualifiedName(tokens, 1)
	if sqlscan.Starts(tokens[end:], "% TYPE") {
		return
	}
	r.Rows[r.name(tokens[0])] = []catalog.Name{name}
	r.body.Types = append(r.body.Types, name)
}

// dynamicSQL reads a statement's strings as one statement, since the routine may concatenate and execute them.
func (r *reader) dynamicSQL(tokens []sqlscan.Token) {
	if !r.Dynamic || slices.ContainsFunc(tokens[:min(2, len(tokens))], func(t sqlscan.Token) bool { return t.Is("RAISE", "SIGNAL") }) {
		return
	}
	var inner []sqlscan.Token
	var tables []catalog.Name
	var names []string
	for _, token := range tokens {
		switch {
		case token.Is("TG_TABLE_NAME", "TG_RELNAME", "TG_RELID"):
			tables = append(tables, r.Rows["new"]...)
		case token.Kind != sqlscan.String:
		case strings.ContainsAny(token.Value(), " \n\t"):
			inner = append(inner, r.Dialect.List(token.Value())...)
		case sqlscan.Index(tokens, "EXECUTE") >= 0:
			// A single word may be what format puts in the place of %I.
			tables, names = append(tables, catalog.Name{Name: token.Value()}), append(names, token.Value())
		}
	}
	before := len(r.body.Tables)
	for _, statement := range statements(inner) {
		r.statement(statement, tables)
	}
	r.body.Tables = append(r.body.Tables, tables...)
	for _, name := range names {
		r.body.Columns = append(r.body.Columns, Column{name, slices.Clone(r.body.Tables[before:])})
	}
}

// name is an identifier as the server compares it.
func (r *reader) name(token sqlscan.Token) string {
	if r.Dialect == sqlscan.PostgreSQL {
		return token.Name()
	}
	return strings.ToLower(token.Name())
}

// qualifiedName reads the last two parts of the dotted name at i, and returns where it ends.
func (r *reader) qualifiedName(tokens []sqlscan.Token, i int) (name catalog.Name, end int) {
	for name.Name = r.name(tokens[i]); i+2 < len(tokens) && tokens[i+1].Is(".") && tokens[i+2].IsName(); i += 2 {
		name = catalog.Name{Namespace: name.Name, Name: r.name(tokens[i+2])}
	}
	return name, i + 1
}
