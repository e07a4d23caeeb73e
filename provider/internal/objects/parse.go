package objects

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Parse reads one statement. home is the namespace of names that have none. An error says why the statement is refused.
func Parse(syntax sqlscan.Dialect, home, sql string) (*Object, error) {
	r := &reader{sql: sql, syntax: syntax, home: home, tokens: syntax.List(sql)}
	if slices.ContainsFunc(r.tokens, func(t sqlscan.Token) bool { return t.Unclosed }) {
		return nil, errors.New("a quote or a comment in this statement is never closed")
	}
	r.tokens = slices.DeleteFunc(r.tokens, func(t sqlscan.Token) bool { return t.Kind == sqlscan.Executable })
	start := sqlscan.Span(sql, r.tokens[:min(len(r.tokens), 3)])
	o, tokens := r.object(""), r.tokens
	o.SQL = sql
	understood := false
	switch verb := r.take("CREATE", "ALTER TABLE", "GRANT", "REVOKE", "COMMENT ON"); verb {
	case "CREATE":
		understood = r.create(o)
	case "ALTER TABLE":
		understood = r.rowSecurity(o)
	case "GRANT", "REVOKE":
		understood = r.grant(o, verb == "REVOKE")
	case "COMMENT ON":
		understood = r.comment(o)
	}
	swallowed := swallowedStatement(o, tokens)
	switch server := servers[syntax]; {
	case o.Kind != "" && server.name != "" && !slices.Contains(server.kinds, o.Kind):
		return nil, fmt.Errorf("on %s, no %s can be declared", server.name, o.Kind)
	case !understood:
		return nil, fmt.Errorf("%s ... is not a statement that can be kept in step", visible(start))
	case swallowed != "":
		return nil, fmt.Errorf("a semicolon is missing before %s", swallowed)
	}
	return o, nil
}

// visible puts text on one line, and spells out the characters that only look like a space, or like nothing.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range strings.Join(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n", r) }), " ") {
		shown.WriteString(cmp.Or(sqltext.If(unicode.IsPrint(r), string(r)), fmt.Sprintf("<%U>", r)))
	}
	return shown.String()
}

// swallowedStatement finds the start of another statement within one that can hold none. The object of that statement would seem
// to have left the files.
func swallowedStatement(o *Object, tokens []sqlscan.Token) string {
	if o.Kind.IsSetting() || o.syntax != sqlscan.PostgreSQL && o.Kind != View {
		return ""
	}
	for i := 1; i < len(tokens); i++ {
		if !tokens[i-1].Is("AS", ".") && sqlscan.Starts(tokens[i:], "CREATE", "GRANT") {
			return visible(sqlscan.Span(o.SQL, tokens[i:min(len(tokens), i+3)]))
		}
	}
	return ""
}

// servers has those that cannot express every kind.
var servers = map[sqlscan.Dialect]struct {
	name  string
	kinds []Kind
}{
	sqlscan.MySQL:  {"MySQL", []Kind{View, Function, Procedure, Trigger, Grant}},
	sqlscan.SQLite: {"SQLite", []Kind{View, Trigger}},
}

func (r *reader) object(kind Kind) *Object {
	return &Object{Kind: kind, syntax: r.syntax, home: r.home}
}

func (r *reader) kind() Kind {
	return Kind(strings.ToLower(r.take("VIEW", "MATERIALIZED VIEW", "FUNCTION", "PROCEDURE", "AGGREGATE", "TRIGGER", "POLICY", "INDEX")))
}

// heading reads what stands between CREATE [OR REPLACE] and the name.
func (r *reader) heading() Kind {
	r.take("RECURSIVE", "CONSTRAINT", "UNIQUE")
	if r.syntax == sqlscan.MySQL && sqlscan.Starts(r.tokens, "ALGORITHM", "DEFINER", "SQL SECURITY") {
		r.skip(sqlscan.Index(r.tokens, "VIEW", "FUNCTION", "PROCEDURE", "TRIGGER", "EVENT"))
	}
	return r.kind()
}

// KindOf tells the kind of object that a statement creates, drops or grants. It is empty for any other statement.
func KindOf(syntax sqlscan.Dialect, sql string) (kind Kind, dropped bool) {
	r := &reader{sql: sql, syntax: syntax, tokens: syntax.List(sql)}
	switch verb := r.take("CREATE OR REPLACE", "CREATE", "DROP", "GRANT", "REVOKE"); verb {
	case "":
		return "", false
	case "GRANT", "REVOKE":
		return Grant, false
	default:
		return r.heading(), verb == "DROP"
	}
}

func (r *reader) create(o *Object) bool {
	r.take("OR REPLACE")
	heading := r.tokens
	if o.Kind = r.heading(); o.Kind == "" || o.Kind == Index && sqlscan.Starts(r.tokens, "ON", "CONCURRENTLY") {
		return false
	}
	o.heading = sqlscan.Span(r.sql, heading[:len(heading)-len(r.tokens)])
	r.take("IF NOT EXISTS")
	o.Name, o.name = r.name()
	switch {
	case o.Kind.IsRoutine() && r.syntax == sqlscan.PostgreSQL:
		o.Arguments = r.arguments()
	case o.Kind == Trigger, o.Kind == Policy, o.Kind == Index:
		r.skip(sqlscan.Index(r.tokens, "ON"))
		if !r.took("ON ONLY", "ON") {
			return false
		}
		o.Table, o.table = r.name()
		o.Name.Namespace = o.Table.Namespace
		return o.Table.Name != "" && o.Name.Name != ""
	}
	return o.Name.Name != "" && len(r.tokens) > 0
}

func (r *reader) rowSecurity(o *Object) bool {
	r.take("IF EXISTS")
	r.take("ONLY")
	o.Table, o.table = r.name()
	action := r.take("ENABLE ROW LEVEL SECURITY", "FORCE ROW LEVEL SECURITY")
	if action != "" {
		o.Kind, o.Forced = RowSecurity, strings.HasPrefix(action, "FORCE")
	}
	return action != "" && len(r.tokens) == 0
}

// Remark is what a COMMENT says, and of what. Column is set for a column of a view.
type Remark struct {
	Target       *Object
	Column, Text string
}

func (r *reader) comment(o *Object) bool {
	o.Kind, o.Remark = Comment, &Remark{Target: r.object(View)}
	target := o.Remark.Target
	if r.took("COLUMN") {
		parts, _ := r.parts()
		if len(parts) < 2 {
			return false
		}
		target.Name, o.Remark.Column = r.qualify(parts[:len(parts)-1]), parts[len(parts)-1]
	} else {
		target.Kind = r.kind()
		target.Name, _ = r.name()
		if target.Arguments = r.arguments(); r.took("ON") {
			target.Table, _ = r.name()
		}
	}
	if target.Kind == "" || !r.took("IS") || len(r.tokens) != 1 {
		return false
	}
	o.Remark.Text = sqltext.If(!r.tokens[0].Is("NULL"), r.tokens[0].Value())
	return true
}

// Rule is what a policy says. Its expressions are empty where it has none.
type Rule struct {
	Restrictive      bool
	Command          string
	Roles            []string
	Using, WithCheck string
}

// Rule reads a policy's clauses, and reports false if something follows them.
func (o *Object) Rule() (Rule, bool) {
	r := &reader{sql: o.SQL[o.table.end:], tokens: o.syntax.List(o.SQL[o.table.end:])}
	rule := Rule{Restrictive: r.take("AS PERMISSIVE", "AS RESTRICTIVE") == "AS RESTRICTIVE", Command: "ALL", Roles: []string{"public"}}
	if r.took("FOR") {
		rule.Command = r.take("ALL", "SELECT", "INSERT", "UPDATE", "DELETE")
	}
	if r.took("TO") {
		rule.Roles = r.roles()
	}
	expression := func(clause string) string {
		if !r.took(clause) {
			return ""
		}
		inner, _ := r.group()
		return sqlscan.Span(r.sql, inner)
	}
	rule.Using, rule.WithCheck = expression("USING"), expression("WITH CHECK")
	return rule, len(r.tokens) == 0
}
