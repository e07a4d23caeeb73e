package mysql

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// view has its definition as the server stores it: `database`.`table` and perhaps an alias, with each column after one of those names.
type view struct {
	Name, Definition string
}

// qualifiers are the names that a view's definition has for the table. It has none if it does not read it.
func (r *preparation) qualifiers(c *change, definition []string) []string {
	var qualifiers []string
	for i := 2; i < len(definition); i++ {
		if word := definition[i]; definition[i-1] != "." || word[0] != '`' || !r.names(c, strings.ReplaceAll(word[1:max(len(word)-1, 1)], "``", "`")) {
			continue
		}
		if i < 3 || !strings.EqualFold(definition[i-2], quote(r.database)) ||
			!slices.Contains([]string{"from", "join", "straight_join", "(", ","}, definition[i-3]) ||
			i+1 < len(definition) && definition[i+1] == "." {
			continue
		}
		qualifiers = append(qualifiers, bare(definition[i]))
		if i+1 < len(definition) && definition[i+1][0] == '`' {
			qualifiers = append(qualifiers, bare(definition[i+1]))
		}
	}
	return qualifiers
}

func usesQualified(definition, qualifiers []string, column *catalog.Column) bool {
	for i := 2; i < len(definition); i++ {
		if definition[i-1] == "." && bare(definition[i]) == strings.ToLower(column.OldName) && slices.Contains(qualifiers, bare(definition[i-2])) {
			return true
		}
	}
	return false
}

// checkView finds what a change takes away from a view. The server would leave the view broken without a word.
func (r *preparation) checkView(c *change, name string, definition []string) {
	qualifiers := r.qualifiers(c, definition)
	switch {
	case len(qualifiers) == 0:
	case c.has(plan.DropTable, plan.RenameTable):
		r.obstacle("view %s needs table %s", name, c.From.OldName.Name)
	default:
		r.checkIndexHints(c, "view "+name, strings.Join(definition, " "))
		for _, column := range c.From.Columns {
			if c.vanishes(column) && usesQualified(definition, qualifiers, column) {
				r.obstacle("view %s needs column %s.%s", name, c.name(), column.OldName)
			}
		}
	}
}

// checkIndexHints looks in SQL that reads the table for USE INDEX and its like, which fail once an index has lost its name.
func (r *preparation) checkIndexHints(c *change, user, sql string) {
	steps := c.of(plan.DropIndex, plan.RenameIndex)
	if len(steps) == 0 {
		return
	}
	tokens := sqlscan.MySQL.List(sql)
	for i := range tokens {
		if !sqlscan.Starts(tokens[i:], "USE INDEX", "FORCE INDEX", "IGNORE INDEX", "USE KEY", "FORCE KEY", "IGNORE KEY") {
			continue
		}
		for _, token := range tokens[i : i+max(sqlscan.Index(tokens[i:], ")"), 0)] {
			named := func(index *catalog.Index) bool { return strings.EqualFold(index.Name, token.Name()) }
			if slices.ContainsFunc(steps, func(step plan.Step) bool { return named(step.Index.From) }) && !slices.ContainsFunc(c.To.Indexes, named) {
				r.obstacle("%s needs index %s of table %s", user, token.Name(), c.name())
			}
		}
	}
}

// checkColumn finds what rests on a column within its own table. MariaDB follows a rename, and MySQL refuses it.
func (r *preparation) checkColumn(c *change, column *catalog.Column, partitions session.Rows) {
	dropped, stuck := c.dropped(column), column.Name != column.OldName && variantOf(r.plan.Live) != mariaDB
	if !dropped && !stuck {
		return
	}
	label := c.name() + "." + column.OldName
	casualty := func(what, clause string) {
		r.findings.Dropped = append(r.findings.Dropped, compile.DroppedObject{Object: plan.Object{Parent: c.From.Name, Member: column.Name}, Change: "drop column " + label, What: what})
		if clause != "" && !slices.Contains(c.doomed, clause) {
			c.doomed = append(c.doomed, clause)
		}
	}
	for _, other := range c.From.Columns {
		if other != column && !c.dropped(other) && mentions(columnDetails(other).expression+" "+columnDetails(other).check+" "+other.Default, column.OldName) {
			r.obstacle("the definition of column %s.%s needs column %s", c.name(), other.Name, label)
		}
	}
	for _, row := range partitions {
		if mentions(row[1], column.OldName) {
			r.obstacle("the partitions of %s need column %s", c.name(), label)
		}
	}
	for _, index := range c.indexesLeft() {
		switch inExpression := mentions(indexDetails(index).expressions, column.OldName); {
		case dropped && index.HandMade && (inExpression || slices.Contains(index.Columns(), column.Name)):
			casualty("index "+index.Name, "DROP INDEX "+quote(index.Name))
		case inExpression:
			r.obstacle("index %s needs column %s", index.Name, label)
		}
	}
	for _, k := range c.checks {
		if dropped && mentions(k.clause, column.OldName) {
			casualty("check "+k.name, "DROP CONSTRAINT "+quote(k.name))
		}
	}
	if dropped && columnDetails(column).check != "" && columnDetails(column).check != "json_valid("+quote(column.OldName)+")" {
		casualty("check "+column.OldName, "")
	}
}
