package routine

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// clauses are the keywords that can follow a table's name. None of them is an alias or a table.
var clauses = []string{
	"WHERE", "SET", "ON", "USING", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS",
	"NATURAL", "GROUP", "ORDER", "HAVING", "LIMIT", "OFFSET",
	"UNION", "INTERSECT", "EXCEPT", "RETURNING", "INTO", "FOR", "VALUES", "SELECT", "DEFAULT", "WINDOW", "FETCH", "LATERAL", "WITH", "OF",
	"ONLY", "TABLE", "OVERRIDING", "WHEN", "IN", "FROM", "SKIP", "NOWAIT", "IGNORE", "VALUE", "STRAIGHT_JOIN",
}

// scope is the tables of one statement.
type scope struct {
	tables  []catalog.Name
	aliases map[string][]catalog.Name
	// read marks the tokens that have already been read as a table, an alias or an INSERT's column.
	read map[int]bool
}

// statement notes what one statement names. It can also see the tables in outer.
func (r *reader) statement(tokens []sqlscan.Token, outer []catalog.Name) {
	s := r.tablesOf(tokens)
	s.tables = append(s.tables, outer...)
	seen := slices.Clone(s.tables)
	for i, token := range tokens {
		if token.IsName() && !at(tokens, i+1).Is(".") {
			seen = append(seen, r.Rows[r.name(token)]...)
		}
	}
	for i := 0; i < len(tokens); i++ {
		token, previous := tokens[i], at(tokens, i-1)
		if token.Kind == sqlscan.String {
			r.text(tokens, i, seen)
		}
		if !token.IsName() || s.read[i] {
			continue
		}
		name, end := r.qualifiedName(tokens, i)
		switch next := at(tokens, end); {
		case previous.Is(":") && at(tokens, i-2).Is(":"), previous.Is("AS") && next.Is(")", "["),
			next.Kind == sqlscan.String && !token.Is(clauses...):
			r.body.Types = append(r.body.Types, name)
		case previous.Is("CONSTRAINT", "CONSTRAINTS"):
			r.body.Constraints = append(r.body.Constraints, name.Name)
		case previous.Is("AS"), next.Is("("):
		case name.Namespace != "":
			r.field(s, name)
		case previous.Is("."):
			// This is a field of a value in parentheses, such as (NEW).note or ($1).note.
			r.body.Columns = append(r.body.Columns, Column{name.Name, slices.Concat(seen, r.Rows["new"])})
		default:
			r.seenWith[name.Name] = append(r.seenWith[name.Name], seen...)
			if len(s.tables) > 0 && !previous.Is("INTO", "STRICT", "@") {
				r.body.Columns = append(r.body.Columns, Column{name.Name, s.tables})
			}
		}
		i = end - 1
	}
}

// at is the token at i, or an empty one beyond either end.
func at(tokens []sqlscan.Token, i int) sqlscan.Token {
	if i < 0 || i >= len(tokens) {
		return sqlscan.Token{}
	}
	return tokens[i]
}

// field notes a qualified name such as b.note. Its Namespace holds the qualifier, which is a table, an alias or a row variable.
func (r *reader) field(s scope, name catalog.Name) {
	tables := s.aliases[name.Namespace]
	if name.Namespace == "excluded" {
		tables = s.tables
	}
	if tables == nil {
		tables = r.Rows[name.Namespace]
	}
	if _, known := r.Rows[name.Namespace]; tables == nil && !known {
		r.fields = append(r.fields, name)
	} else {
		r.body.Columns = append(r.body.Columns, Column{name.Name, tables})
	}
}

// text notes a string, which names a table before ::regclass, and a column in to_jsonb(NEW) ->> 'note'.
func (r *reader) text(tokens []sqlscan.Token, i int, rows []catalog.Name) {
	value := tokens[i].Value()
	r.body.Strings = append(r.body.Strings, value)
	afterArrow := at(tokens, i-1).Is(">") && at(tokens, i-2).Is("-", ">")
	if afterArrow && sqlscan.Index(tokens, "TO_JSONB", "TO_JSON", "ROW_TO_JSON", "HSTORE") >= 0 {
		r.body.Columns = append(r.body.Columns, Column{value, rows})
	}
	relation := sqlscan.Starts(tokens[i+1:], ": : REGCLASS") || at(tokens, i-2).Is("NEXTVAL", "CURRVAL", "SETVAL", "PG_GET_SERIAL_SEQUENCE")
	if inner := r.Dialect.List(value); relation && len(inner) > 0 {
		name, _ := r.qualifiedName(inner, 0)
		r.body.Tables = append(r.body.Tables, name)
	}
}

// tablesOf finds the tables that a statement reads or writes.
func (r *reader) tablesOf(tokens []sqlscan.Token) scope {
	s := scope{aliases: map[string][]catalog.Name{}, read: map[int]bool{}}
	// There is one level for each open parenthesis. In a listing, a comma is followed by another table. In a call such as
	// EXTRACT(day FROM x), FROM is not followed by one.
	type level struct{ listing, call bool }
	levels := []level{{}}
	for i, token := range tokens {
		previous, here := at(tokens, i-1), &levels[len(levels)-1]
		inserts := token.Is("INTO") && previous.Is("INSERT", "MERGE", "REPLACE", "IGNORE")
		switch {
		case token.Is("("):
			levels = append(levels, level{call: previous.Is("EXTRACT", "SUBSTRING", "TRIM", "OVERLAY")})
			if previous.Is("FROM", "JOIN") {
				r.table(&s, tokens, i+1, false)
			}
		case token.Is(")") && len(levels) > 1:
			levels = levels[:len(levels)-1]
		case token.Is("FROM") && !here.call && !previous.Is("DISTINCT"), token.Is("TRUNCATE"),
			token.Is("UPDATE") && !previous.Is("KEY", "DO"),
			token.Is("USING") && sqlscan.Index(tokens[:i], "DELETE", "MERGE") >= 0:
			here.listing = true
			r.table(&s, tokens, i+1, false)
		case token.Is("JOIN", "STRAIGHT_JOIN", "ONLY", "TABLE", "REFERENCES"), token.Is(",") && here.listing, inserts:
			r.table(&s, tokens, i+1, inserts)
		case token.Is("WHERE", "SET", "GROUP", "ORDER", "SELECT", "RETURNING", "INTO",
			"HAVING", "WINDOW", "LIMIT", "FOR", "CONFLICT", "KEY"):
			here.listing = false
		}
	}
	return s
}

// table reads a table's name and alias at i, if there is one.
func (r *reader) table(s *scope, tokens []sqlscan.Token, i int, inserts bool) {
	if !at(tokens, i).IsName() || tokens[i].Is(clauses...) {
		return
	}
	name, end := r.qualifiedName(tokens, i)
	if _, isRow := r.Rows[name.Namespace]; isRow || at(tokens, end).Is("(") && !inserts {
		return
	}
	r.body.Tables = append(r.body.Tables, name)
	// A trigger's transition table stands for the trigger's own.
	tables := append([]catalog.Name{name}, r.Rows[name.Name]...)
	s.tables, s.aliases[name.Name] = append(s.tables, tables...), append(s.aliases[name.Name], tables...)
	if at(tokens, end).Is("AS") {
		end++
	}
	if alias := at(tokens, end); alias.IsName() && !alias.Is(clauses...) {
		s.aliases[r.name(alias)] = append(s.aliases[r.name(alias)], tables...)
		end++
	}
	if inserts && !at(tokens, i-2).Is("MERGE") {
		end = r.insert(name, tokens, end)
	}
	for ; i < end; i++ {
		s.read[i] = true
	}
}

// insert reads what follows an INSERT's table, and returns where its list of columns ends.
func (r *reader) insert(table catalog.Name, tokens []sqlscan.Token, i int) int {
	insert := Insert{Table: table, Defaults: sqlscan.Starts(tokens[min(i, len(tokens)):], "DEFAULT VALUES", "( )")}
	// MySQL has INSERT ... SET a = 1, b = 2.
	for n := i; at(tokens, i).Is("SET") && n < len(tokens); n++ {
		if tokens[n].Is("SET", ",") && at(tokens, n+2).Is("=") {
			insert.Columns = append(insert.Columns, r.name(tokens[n+1]))
		}
	}
	if at(tokens, i).Is("(") && !at(tokens, i+1).Is("SELECT", "WITH", "VALUES") {
		for ; i < len(tokens) && !tokens[i].Is(")"); i++ {
			if tokens[i].IsName() {
				insert.Columns = append(insert.Columns, r.name(tokens[i]))
				r.body.Columns = append(r.body.Columns, Column{r.name(tokens[i]), []catalog.Name{table}})
			}
		}
	}
	if start := sqlscan.Index(tokens[min(i, len(tokens)):], "SELECT", "VALUES"); start >= 0 {
		r.countValues(&insert, tokens[i+start:])
	}
	r.body.Inserts = append(r.body.Inserts, insert)
	return i
}

// countValues takes tokens that start with SELECT or VALUES.
func (r *reader) countValues(insert *Insert, tokens []sqlscan.Token) {
	depth := 0
	if tokens[0].Is("VALUES") {
		depth = -1
	}
	insert.Values = 1
	for i, token := range tokens {
		switch {
		case token.Is("(", "["):
			depth++
		case depth == 0 && token.Is(")", "FROM", "WHERE", "RETURNING", "ON"):
			return
		case token.Is(")", "]"):
			depth--
		case depth == 0 && token.Is(","):
			insert.Values++
		case depth == 0 && token.Is("*") && at(tokens, i-1).Is(".", "SELECT", ","):
			insert.Values--
			insert.Row = r.Rows[r.name(at(tokens, i-2))]
			if from := i + sqlscan.Index(tokens[i:], "FROM"); insert.Row == nil && from > i && at(tokens, from+1).IsName() {
				table, _ := r.qualifiedName(tokens, from+1)
				insert.Row = append([]catalog.Name{table}, r.Rows[table.Name]...)
			}
		}
	}
}
