package scriptreview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// expression computes a column's new value from its old one, as a USING clause or an item of a select list does.
type expression struct {
	tokens clause
	// column is the old value's name within it.
	column string
}

// computed stands for an expression of which nothing is known.
var computed = &expression{}

// pureWords are all that an expression may have besides its column, if a count is to evaluate it. A plan must have no effects,
// so it never calls a script's other functions.
var pureWords = strings.Fields(`CASE WHEN THEN ELSE END AND OR NOT NULL IS IN LIKE TRUE FALSE CAST AS FROM FOR
	LEFT RIGHT SUBSTR SUBSTRING TRIM BTRIM LTRIM RTRIM LOWER UPPER REPLACE LENGTH ROUND TRUNC FLOOR CEIL ABS NULLIF COALESCE IFNULL
	TEXT VARCHAR CHAR SMALLINT INT INTEGER BIGINT SIGNED UNSIGNED NUMERIC DECIMAL REAL BOOLEAN UUID DATE JSONB`)

// changed is a condition that a value does not survive a new definition. It is empty if every value does.
func (w *walk) changed(from, to catalog.Column, using *expression) string {
	present := w.dialect.Present(from.Name)
	if from.Type == (catalog.Type{}) {
		return present
	}
	byCast := w.dialect.Changes(from, to)
	if w.onlyCasts(using, to.Type) {
		return byCast
	}
	sql, pure := w.pureSQL(w.core(using.tokens, to.Type), using.column, from.Name)
	if !pure {
		return present
	}
	return fmt.Sprintf("%s AND CASE WHEN %s THEN TRUE ELSE %s END", present, w.dialect.Differs(sql, from, to), cmp.Or(byCast, "FALSE"))
}

// onlyCasts reports whether an expression does no more than the change of type would by itself.
func (w *walk) onlyCasts(using *expression, to catalog.Type) bool {
	if using == nil {
		return true
	}
	core := w.core(using.tokens, to)
	return len(core) > 0 && w.same(core.qualified().Name, using.column) && len(core) == 0
}

// core takes off what stands around an expression and loses nothing of it, apart from the cast to the new type.
func (w *walk) core(c clause, to catalog.Type) clause {
	// Only in PostgreSQL does an explicit cast do the same as a change of type.
	harmless := func(spelled clause) bool {
		read, _ := w.readType(spelled)
		return w.postgres() && (read == to || read.Size == "" && (read.Name == "TEXT" || read.Name == "VARCHAR"))
	}
	for {
		c = c.unwrapped()
		last, call := len(c)-1, c[min(1, len(c)):]
		arguments := call.group()
		switch operand, spelled := lastCast(c); {
		case len(spelled) > 0 && harmless(spelled):
			c = operand
		case last > 3 && c[last-3:].starts("AT TIME ZONE") && c[last].Kind == sqlscan.String:
			c = c[:last-3]
		case c.starts("ARRAY [") && c[last].Is("]"):
			c = c[2:last]
		case len(arguments) == 0 || len(call) > 0:
			return c
		case c.starts("CAST") && harmless(arguments.after("AS")):
			c, _ = arguments.cut("AS")
		case c.starts("COALESCE", "IFNULL", "TO_JSON", "TO_JSONB"):
			c, _ = arguments.cut(",")
		default:
			return c
		}
	}
}

// lastCast divides an expression at its last :: outside brackets. spelled is empty if there is none.
func lastCast(c clause) (operand, spelled clause) {
	for rest := c; rest.has(": :"); {
		rest = rest.after(": :")
		operand, spelled = c[:len(c)-len(rest)-2], rest
	}
	return operand, spelled
}

// pureSQL writes an expression with another name for its column. It reports false if it may not be evaluated.
func (w *walk) pureSQL(c clause, column, name string) (string, bool) {
	var sql strings.Builder
	for i, token := range c {
		if i > 0 && c[i-1].End() < token.Start {
			sql.WriteByte(' ')
		}
		switch {
		case token.IsName() && w.same(token.Name(), column) && !c[i+1:].starts("("):
			sql.WriteString(w.dialect.Quote(name))
		// What a backslash means depends on a setting.
		case token.IsName() && !token.Is(pureWords...), token.Is(".", "@"), strings.Contains(token.Text, `\`):
			return "", false
		default:
			sql.WriteString(token.Text)
		}
	}
	return sql.String(), len(c) > 0 && w.syntax.IsOneExpression(sql.String())
}

// mentioned lists the columns of the tables that an expression may read.
func (w *walk) mentioned(c clause, tables []*table) (found []*column) {
	for i, token := range c {
		if !token.IsName() || c[i+1:].starts("(", ".") || i > 0 && c[i-1].Is(":", "AS") || token.Is("NULL", "TRUE", "FALSE") {
			continue
		}
		for _, t := range tables {
			if column := w.column(t, token.Name()); column != nil && !slices.Contains(found, column) {
				found = append(found, column)
			}
		}
	}
	return found
}
