package mysql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/routine"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// To the server, an enum's value in an expression is just a string. After a rename, it would silently match no row.

// storedSQL is the text of a hand-made object. name is set for a view or a routine, which other objects can refer to.
type storedSQL struct {
	what, name, text string
	isProgram        bool
}

// checkEnumValues finds the objects that spell out a value that is renamed, and the programs that could write one that is removed.
func (r *compiler) checkEnumValues(c *tableChange, views []view, programs []parsedProgram) {
	for _, step := range c.of(plan.AlterColumn) {
		from, to := step.Column.From, step.Column.To
		if from.Type.Inline == "" || to.Type.Inline == "" {
			continue
		}
		kept := setOf(to.Type.Values())
		gone := slices.DeleteFunc(from.Type.Values(), func(value string) bool {
			return kept[value] ||
				strings.EqualFold(value, from.RenamedValues[value]) &&
					strings.HasSuffix(cmp.Or(from.Collation, tableDetails(c.From).collation), "_ci")
		})
		if len(gone) == 0 {
			continue
		}
		for _, user := range slices.Concat(c.expressionsOver(from), r.readersOf(c, from, views, programs)) {
			literals := routine.Strings(sqlscan.MySQL, user.text)
			for _, value := range gone {
				name, renamed := from.RenamedValues[value]
				if renamed && routine.MissesRename(literals, value, name) ||
					!renamed && user.isProgram && slices.Contains(literals, value) {
					r.AddObstacle("%s needs the value %s of column %s.%s", user.what, value, c.name(), from.OldName)
				}
			}
		}
	}
}

// expressionsOver lists the expressions in a table's own definition that read the column, and that the push does not drop.
func (c *tableChange) expressionsOver(column *catalog.Column) []storedSQL {
	var all []storedSQL
	for _, other := range slices.DeleteFunc(slices.Clone(c.From.Columns), c.dropped) {
		what := "the definition of column " + c.name() + "." + other.Name
		for _, text := range []string{columnDetails(other).expression, columnDetails(other).check, other.Default} {
			all = append(all, storedSQL{what: what, text: text})
		}
	}
	for _, k := range c.checks {
		all = append(all, storedSQL{what: "check " + k.name, text: k.clause})
	}
	for _, index := range c.remainingIndexes() {
		all = append(all, storedSQL{what: "index " + index.Name, text: indexDetails(index).expressions})
	}
	return slices.DeleteFunc(all, func(expression storedSQL) bool { return !mentions(expression.text, column.OldName) })
}

// readersOf lists the views and programs that a column's values can reach: those that use it, those that read
// one of these, and the routines that one of these calls.
func (r *compiler) readersOf(c *tableChange, column *catalog.Column, views []view, programs []parsedProgram) []storedSQL {
	var reached, rest []storedSQL
	sort := func(object storedSQL, uses bool) {
		if uses {
			reached = append(reached, object)
		} else {
			rest = append(rest, object)
		}
	}
	for _, v := range views {
		definition := sqlscan.MySQL.List(v.Definition)
		sort(storedSQL{what: "view " + v.Name, name: v.Name, text: v.Definition},
			usesQualified(definition, r.qualifiers(c, definition), column))
	}
	for _, p := range programs {
		object := storedSQL{what: p.String(), name: sqltext.If(p.Table == "", p.Name), text: p.Text, isProgram: true}
		sort(object, r.usesColumn(p, c.From, column) || slices.ContainsFunc(p.Inserts, func(insert routine.Insert) bool {
			return len(insert.Columns) == 0 && r.means(insert.Table, c.From)
		}))
	}
	for i := 0; i < len(reached); i++ {
		others, known := rest, reached[i]
		rest = nil
		for _, other := range others {
			sort(other, routine.Names(sqlscan.MySQL, other.text, known.name) ||
				other.isProgram && routine.Names(sqlscan.MySQL, known.text, other.name))
		}
	}
	return reached
}
