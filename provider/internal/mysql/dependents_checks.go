package mysql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// checkView reads a definition as the server stores it: `database`.`table` and perhaps an alias,
// with each column after one of those names. The server would leave the view broken without a word.
func (r *preparation) checkView(c *change, view string, definition []string) {
	var qualifiers []string
	for i := 2; i < len(definition); i++ {
		if word := definition[i]; definition[i-1] != "." || word[0] != '`' || !r.names(c, strings.ReplaceAll(word[1:max(len(word)-1, 1)], "``", "`")) {
			continue
		}
		if i < 3 || !slices.Contains([]string{"from", "join", "straight_join", "(", ","}, definition[i-3]) || i+1 < len(definition) && definition[i+1] == "." {
			continue
		}
		qualifiers = append(qualifiers, bare(definition[i]))
		if i+1 < len(definition) && definition[i+1][0] == '`' {
			qualifiers = append(qualifiers, bare(definition[i+1]))
		}
	}
	if len(qualifiers) > 0 && c.has(plan.DropTable, plan.RenameTable) {
		r.obstacle("view %s needs table %s", view, c.From.Stored.Name)
		return
	}
	r.checkUses(c, "view "+view, definition, qualifiers)
}

func (r *preparation) checkTrigger(c *change, trigger string, body []string) {
	if c.has(plan.DropTable) {
		r.script.Casualties = append(r.script.Casualties, push.Casualty{Object: plan.Object{Parent: c.From.Name}, Change: "drop table " + c.name(), What: "trigger " + trigger})
		return
	}
	r.checkUses(c, "trigger "+trigger, body, []string{"new", "old"})
}

// checkUses looks for vanishing columns after any of the qualifiers.
func (r *preparation) checkUses(c *change, user string, sql, qualifiers []string) {
	for _, column := range c.From.Columns {
		for i := 2; i < len(sql); i++ {
			if sql[i-1] == "." && bare(sql[i]) == strings.ToLower(column.Stored) && slices.Contains(qualifiers, bare(sql[i-2])) && c.vanishes(column) {
				r.obstacle("%s needs column %s.%s", user, c.name(), column.Stored)
				break
			}
		}
	}
}

// checkColumn finds what rests on a column within its own table. MariaDB follows a rename, and MySQL refuses it.
func (r *preparation) checkColumn(c *change, column *catalog.Column, partitions session.Rows) {
	dropped, stuck := c.dropped(column), column.Name != column.Stored && r.plan.Live.Variant != mariaDB
	if !dropped && !stuck {
		return
	}
	label := c.name() + "." + column.Stored
	casualty := func(what, clause string) {
		r.script.Casualties = append(r.script.Casualties, push.Casualty{Object: plan.Object{Parent: c.From.Name, Member: column.Name}, Change: "drop column " + label, What: what})
		if clause != "" && !slices.Contains(c.doomed, clause) {
			c.doomed = append(c.doomed, clause)
		}
	}
	for _, other := range c.From.Columns {
		if other != column && !c.dropped(other) && mentions(other.Expression+" "+other.Check+" "+other.Default, column.Stored) {
			r.obstacle("the definition of column %s.%s needs column %s", c.name(), other.Name, label)
		}
	}
	for _, row := range partitions {
		if mentions(row[1], column.Stored) {
			r.obstacle("the partitions of %s need column %s", c.name(), label)
		}
	}
	for _, index := range c.indexesLeft() {
		switch inExpression := mentions(index.Expressions, column.Stored); {
		case dropped && index.HandMade && (inExpression || slices.Contains(index.Columns(), column.Name)):
			casualty("index "+index.Name, "DROP INDEX "+quote(index.Name))
		case inExpression:
			r.obstacle("index %s needs column %s", index.Name, label)
		}
	}
	for _, k := range c.checks {
		if dropped && mentions(k.clause, column.Stored) {
			casualty("check "+k.name, "DROP CONSTRAINT "+quote(k.name))
		}
	}
	if dropped && column.Check != "" && column.Check != "json_valid("+quote(column.Stored)+")" {
		casualty("check "+column.Stored, "")
	}
}

// checkForeignKeys finds the new keys that the server would refuse, and the keys that the schema does
// not speak for and that stand in the way.
func (r *preparation) checkForeignKeys() {
	for _, step := range r.plan.Steps {
		if step.Kind != plan.AddForeignKey {
			continue
		}
		if why := r.mismatch(step); why != "" {
			r.obstacle("foreign key %s cannot be made: %s", step.ForeignKey.To.Name, why)
		}
	}
	for _, table := range r.plan.Live.Tables {
		for _, key := range r.byName[table.Name.Name].keysLeft(table) {
			if target := r.byName[key.Target.Name]; target != nil && target.From != nil && key.Target.Namespace == "" && target.undermines(key) {
				r.obstacle("foreign key %s of table %s needs %s (%s) as it is", key.Name, table.Name.Name, key.Target.Name, strings.Join(key.References, ", "))
			}
		}
	}
}

// undermines reports whether the change takes away what a key to its table rests on.
func (c *change) undermines(key *catalog.ForeignKey) bool {
	return c.has(plan.DropTable) || c.has(plan.DropIndex) && !covered(key.References, c.indexesLeft()) || slices.ContainsFunc(c.steps, func(step plan.Step) bool {
		from, to := step.Column.From, step.Column.To
		return from != nil && slices.Contains(key.References, from.Name) && (to == nil || familyOf(from.Type) != textFamily && step.Conversion != plan.Unchanged || step.Conversion >= plan.Cast)
	})
}

// mismatch says why the server would refuse a new foreign key, if it would.
func (r *renderer) mismatch(step plan.Step) string {
	for _, table := range []*catalog.Table{step.Table.From, step.Target.From} {
		if table != nil && (table.Partitioned || table.Engine != "InnoDB") {
			return table.Name.Name + " is partitioned, or is not an InnoDB table"
		}
	}
	key := step.ForeignKey.To
	if !covered(key.References, step.Target.To.Indexes) {
		return "no index of " + key.Target.Name + " starts with the whole of " + strings.Join(key.References, ", ") + ", in that order"
	}
	for i, name := range key.Columns {
		child, parent := step.Table.To.Column(name), step.Target.To.Column(key.References[i])
		ours, theirs := r.collation(step.Table, child), r.collation(step.Target, parent)
		if familyOf(child.Type) == integerFamily {
			ours, theirs = child.Type.Name, parent.Type.Name
		}
		if ours != theirs {
			return fmt.Sprintf("%s.%s is %s, and %s.%s is %s", step.Table.To.Name.Name, name, ours, key.Target.Name, parent.Name, theirs)
		}
	}
	return ""
}
