package mysql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
)

// collation is the one that a wanted column will have, and empty for a type without. A column keeps
// its own, and a new foreign key must have that of the column to which it refers. children are the
// columns that led here, since keys may form a ring.
func (r *renderer) collation(table plan.Pair[catalog.Table], to *catalog.Column, children ...*catalog.Column) string {
	if !collated(to.Type) {
		return ""
	}
	if table.From != nil {
		if from := table.From.Column(to.Name); from != nil && collated(from.Type) {
			return cmp.Or(from.Collation, table.From.Collation)
		}
	}
	for _, step := range r.byName[table.To.Name.Name].keysAdded() {
		key := step.ForeignKey.To
		if i := slices.Index(key.Columns, to.Name); i >= 0 && !slices.Contains(children, to) {
			if parent := step.Target.To.Column(key.References[i]); collated(parent.Type) {
				return r.collation(step.Target, parent, append(children, to)...)
			}
		}
	}
	return cmp.Or(table.From, table.To).Collation
}

func (c *change) keysAdded() []plan.Step {
	if c == nil {
		return nil
	}
	return c.of(plan.AddForeignKey)
}

// collate says what is not the table's own collation.
func collate(table plan.Pair[catalog.Table], collation string) string {
	return when(collation != "" && collation != cmp.Or(table.From, table.To).Collation, " COLLATE "+collation)
}

func attributes(column *catalog.Column) string {
	return when(column.Required, " NOT") + " NULL" + when(column.Default != "", " DEFAULT "+column.Default) + when(column.Autoincrement, " AUTO_INCREMENT")
}

func (r *renderer) newColumn(table plan.Pair[catalog.Table], column *catalog.Column) string {
	return quote(column.Name) + " " + r.Spell(column.Type) + collate(table, r.collation(table, column)) + attributes(column)
}

func (r *renderer) alterColumn(step plan.Step) []string {
	from, to := step.Column.From, *step.Column.To
	if step.Conversion == plan.Remake {
		return []string{"DROP COLUMN " + quote(from.Name), "ADD COLUMN " + r.newColumn(step.Table, &to)}
	}
	// An optional column cannot count, and the default of another type is no good for JSON or bytes.
	to.Autoincrement = to.Autoincrement && step.Table.To.Column(to.Name) != nil
	if to.AnyDefault && familyOf(from.Type) != familyOf(to.Type) {
		to.Default = ""
	}
	if large(to.Type) && to.Default != "" && to.Default[0] != '(' {
		to.Default = "(" + to.Default + ")"
	}
	return []string{r.modify(step.Table, from, &to)}
}

// modify replaces a column's whole definition, so it repeats all that the schema has no say in.
func (r *renderer) modify(table plan.Pair[catalog.Table], from, to *catalog.Column) string {
	sql, check := r.Spell(to.Type)+collate(table, r.collation(table, to)), from.Check
	if from.Type == to.Type && from.Declared != "" && to.Type.Inline == "" {
		sql = from.Declared + collate(table, from.Collation)
	} else if familyOf(from.Type) == jsonFamily {
		check = ""
	}
	if from.Generated {
		sql += " GENERATED ALWAYS AS (" + afterRenames(from.Expression, table.From) + ") " + cmp.Or(when(from.Materialized, "STORED"), "VIRTUAL") + when(to.Required, " NOT NULL")
	} else {
		sql += attributes(to)
	}
	if from.OnUpdate != "" && familyOf(to.Type) == dateFamily && to.Type.Size != "" && !onUpdateClause.MatchString(to.Default) {
		sql += " ON UPDATE " + from.OnUpdate + "(" + to.Type.Size + ")"
	}
	return "MODIFY " + quote(to.Name) + " " + sql + when(from.Invisible, " INVISIBLE") + when(from.Comment != "", " COMMENT "+quoted(from.Comment)) +
		when(check != "", " CHECK ("+afterRenames(check, table.From)+")")
}

// update changes one column's values, and keeps ON UPDATE from touching others.
func update(step plan.Step, value, condition string) push.Statement {
	table := step.Table.From
	sql := "UPDATE " + quote(table.Name.Name) + " SET " + quote(step.Column.From.Name) + " = " + value
	for _, column := range table.Columns {
		sql += when(column.OnUpdate != "", ", "+quote(column.Name)+" = "+quote(column.Name))
	}
	return push.Statement{SQL: sql + " WHERE " + condition}
}

// relabel moves rows to the new names of enum values, while the column has both. ALTER TABLE matches
// values by their text, so it can do that alone only where the collation calls the two equal.
func (r *renderer) relabel(c *change) []push.Statement {
	var clauses []string
	var updates []push.Statement
	for _, step := range c.of(plan.AlterColumn) {
		from := step.Column.From
		values, moved := from.Type.Values(), false
		for _, old := range slices.Sorted(maps.Keys(from.Relabeled)) {
			name := from.Relabeled[old]
			if strings.EqualFold(old, name) && strings.HasSuffix(cmp.Or(from.Collation, c.From.Collation), "_ci") {
				continue
			}
			if moved = true; !slices.Contains(values, name) {
				values = append(values, name)
			}
			updates = append(updates, update(step, quoted(name), quote(from.Name)+" = "+quoted(old)))
		}
		if moved && !slices.Contains(values, plan.Relabeling) {
			values = append(values, plan.Relabeling)
		}
		if both := *from; len(values) > len(from.Type.Values()) {
			both.Type = from.Type.WithValues(values)
			clauses = append(clauses, r.modify(step.Table, from, &both))
		}
	}
	return append(c.alter(nil, clauses), updates...)
}
