package postgres

import (
	"regexp"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// typedLiteral matches a string with the cast that the server prints after it.
const typedLiteral = `('(?:[^']|'')*')::(?:character varying|(?:"(?:[^"]|"")+"|\w+)(?:\.(?:"(?:[^"]|"")+"|\w+))?)`

var literalCast = regexp.MustCompile(typedLiteral)

// newRetargeter returns a function that fits a stored definition to the columns that change to or
// from an enum or a uuid. The server wrote the old type on each string that it compared with them,
// where the author had written none, and the new type has no operator for that.
func newRetargeter(d Dialect, p *plan.Plan) func(sql, kind string) string {
	type rewrite struct {
		table      string
		comparison *regexp.Regexp
		to         string
	}
	var rewrites []rewrite
	for _, step := range p.Steps {
		from, to := step.Column.From, step.Column.To
		if step.Conversion != plan.Cast || from.Type == to.Type || from.Type.List || to.Type.List || !stringLike(from.Type) || !stringLike(to.Type) {
			continue
		}
		name := `(?:\b` + regexp.QuoteMeta(to.Name) + `\b|` + regexp.QuoteMeta(quote(to.Name)) + `)`
		column := `(?:(?:"[^"]+"|\w+)\.)?` + name
		list := `ARRAY\[` + typedLiteral + `(?:, ` + typedLiteral + `)*\]`
		// A varchar is compared as text, and so is its list.
		pattern := `(?:\((?P<wrapped>` + column + `)\)::text|(?P<bare>` + column + `)) (?P<operator>=|<>|IS DISTINCT FROM|= ANY|<> ALL) ` +
			`(?:(?P<one>` + typedLiteral + `)|\((?:(?P<list>` + list + `)|\((?P<castList>` + list + `)\)::text\[\])\))`
		rewrites = append(rewrites, rewrite{step.Table.From.Name.Name, regexp.MustCompile(pattern), d.Spell(to.Type)})
	}
	return func(sql, kind string) string {
		// A function's body is the author's own text.
		if kind == "function" || kind == "procedure" {
			return sql
		}
		for _, r := range rewrites {
			if !strings.Contains(sql, strings.ReplaceAll(r.table, `"`, `""`)) {
				continue
			}
			sql = r.comparison.ReplaceAllStringFunc(sql, func(comparison string) string {
				expand := func(template string) string { return r.comparison.ReplaceAllString(comparison, template) }
				left, list := expand("${wrapped}${bare} ${operator} "), expand("${list}${castList}")
				if list == "" {
					return left + literalCast.ReplaceAllString(expand("${one}"), "$1")
				}
				return left + "(" + literalCast.ReplaceAllString(list, "$1") + "::" + r.to + "[])"
			})
		}
		return sql
	}
}

func stringLike(t catalog.Type) bool {
	family := familyOf(t)
	return family == textFamily || family == enumFamily || family == uuidFamily
}
