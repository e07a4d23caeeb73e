package backfill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// clean returns an entry's SQL without its comments, once it is seen to be one expression that cannot reach out of the
// parentheses that we put round it.
func (t Table) clean(column *catalog.Column, expression string) (string, error) {
	var text strings.Builder
	problem, depth, end := "", 0, 0
	for token := range t.syntax.Scanner.Tokens(expression) {
		switch {
		case token.Unclosed:
			problem = "has a quote or a comment that is never closed"
		case token.Is(";"), token.Kind == sqlscan.Executable, token.Is(",") && depth == 0:
			problem = "must be one SQL expression"
		case token.Is("(", "["):
			depth++
		case token.Is(")", "]"):
			if depth--; depth < 0 {
				problem = "closes a parenthesis that it has not opened"
			}
		}
		text.WriteString(sqltext.If(token.Start > end && end > 0, " ") + token.Text)
		end = token.End()
	}
	switch {
	case column.Autoincrement || column.Generated:
		problem = "is of no use, since the database computes that column itself"
	case text.Len() == 0:
		problem = "is empty"
	case depth > 0:
		problem = cmp.Or(problem, "leaves a parenthesis open")
	case !t.syntax.Scanner.IsOneExpression(text.String()):
		problem = cmp.Or(problem, "has brackets that do not match")
	}
	if problem != "" {
		return "", failure.New(failure.Permanent, "", "backfill: the expression for %s %s", t.label(column.Name), problem)
	}
	return text.String(), nil
}

// afterRenames gives the expression of an earlier push the names that this plan gives the table and its columns. In a subquery a name
// may be another table's, so an expression that has one is left as it is.
func (t Table) afterRenames(expression string) string {
	tokens := t.syntax.Scanner.List(expression + " ;")
	if slices.ContainsFunc(tokens, func(token sqlscan.Token) bool { return token.Is("SELECT") }) {
		return expression
	}
	for i, token := range slices.Backward(tokens[:len(tokens)-1]) {
		name := ""
		if tokens[i+1].Is(".") && t.means(token, t.Live.OldName.Name) && t.Live.OldName != t.Live.Name {
			name = t.Live.Name.Name
		}
		for _, c := range t.Live.Columns {
			if !tokens[i+1].Is(".", "(") && t.means(token, c.OldName) && t.column(c.OldName) == nil {
				name = c.Name
			}
		}
		if name != "" {
			expression = expression[:token.Start] + t.syntax.Quote(name) + expression[token.End():]
		}
	}
	return expression
}

func (t Table) means(token sqlscan.Token, name string) bool {
	return token.IsName() && (token.Name() == name || t.syntax.Scanner != sqlscan.PostgreSQL && strings.EqualFold(token.Name(), name))
}

// names reports whether the expression has a word or a quoted name that could mean the object.
func (t Table) names(e entry, name string) bool {
	for token := range t.syntax.Scanner.Tokens(e.Expression) {
		if t.means(token, name) {
			return true
		}
	}
	return false
}

// sources are the other columns that an expression may read. That is all of them if it takes the row as a whole.
func (t Table) sources(e entry) []*catalog.Column {
	tokens := t.syntax.Scanner.List(e.Expression + " ; ;")
	wholeRow := false
	for i, token := range tokens {
		if token.IsName() && token.Name() == t.Live.Name.Name && i > 0 && tokens[i-1].Is("(", ",") {
			wholeRow = wholeRow || !tokens[i+1].Is(".") || tokens[i+2].Is("*")
		}
	}
	return slices.DeleteFunc(t.columns(), func(c *catalog.Column) bool {
		return c.Name == e.Column || !t.names(e, c.Name) && (!wholeRow || t.Live.Column(c.Name) == nil || t.entry(c.Name) != nil)
	})
}

// value is what an entry assigns, in a statement that has the table's columns in scope.
func (t Table) value(e entry, as catalog.Type) string {
	value := t.syntax.Cast(e.Expression, as)
	if e.Default != "" {
		return "COALESCE(" + value + ", " + t.syntax.Cast(e.Default, as) + ")"
	}
	return value
}

// valueIn is value for a trigger's row, which is NEW, OLD or the table's name. The entry's own column is NULL there, as it is in a batch.
func (t Table) valueIn(row string, e entry) string {
	quote, own := t.syntax.Quote, t.whileFilled(e.Column)
	columns := append(sqltext.Each(t.sources(e), func(c *catalog.Column) string { return row + "." + quote(c.Name) + " AS " + quote(c.Name) }),
		t.syntax.Cast("NULL", own.Type)+" AS "+quote(own.Name))
	return fmt.Sprintf("(SELECT %s FROM (SELECT %s) %s)", t.value(e, own.Type), strings.Join(columns, ", "), quote(t.Live.Name.Name))
}
