package mysql

import (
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

// checkStatements finds a trigger, on any table, that reads or writes this one. The server keeps a body as
// it was typed, so there any word with a column's name counts as that column, unless it follows NEW or OLD.
func (r *preparation) checkStatements(c *change, trigger string, body []string) {
	named, mentioned := false, map[string]bool{}
	for i := 1; i < len(body); i++ {
		before := body[i-1]
		if before == "." && i > 2 {
			if qualifier := bare(body[i-2]); qualifier == "new" || qualifier == "old" {
				continue
			}
			before = body[i-3]
		}
		mentioned[bare(body[i])] = true
		introduces := slices.Contains([]string{"from", "join", "into", "update", "insert", "replace", "ignore"}, strings.ToLower(before))
		named = named || introduces && r.names(c, strings.ReplaceAll(strings.Trim(body[i], "`"), "``", "`"))
	}
	if named && c.has(plan.DropTable, plan.RenameTable) {
		r.obstacle("trigger %s needs table %s", trigger, c.From.Stored.Name)
		return
	}
	for _, column := range c.From.Columns {
		if named && mentioned[strings.ToLower(column.Stored)] && c.vanishes(column) {
			r.obstacle("trigger %s needs column %s.%s", trigger, c.name(), column.Stored)
		}
	}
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
