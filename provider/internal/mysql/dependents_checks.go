package mysql

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// view has its definition as the server stores it. A table is written `database`.`table`, perhaps with an alias, and every
// column is qualified by the table or its alias.
type view struct {
	Name, Definition string
}

// qualifiers lists the names by which a view's definition refers to the table, in lower case. It is empty if the view does not read it.
func (r *compiler) qualifiers(c *tableChange, definition []sqlscan.Token) []string {
	var qualifiers []string
	for i := 3; i < len(definition); i++ {
		before, database, dot, table, after := definition[i-3], definition[i-2], definition[i-1], definition[i], definition[i+1:]
		qualified := dot.Is(".") && database.Kind == sqlscan.QuotedName && strings.EqualFold(database.Name(), r.database)
		if !qualified || !r.isTableName(c, table.Name()) || !before.Is("FROM", "JOIN", "STRAIGHT_JOIN", "(", ",") ||
			sqlscan.Starts(after, ".") {
			continue
		}
		qualifiers = append(qualifiers, strings.ToLower(table.Name()))
		if len(after) > 0 && after[0].Kind == sqlscan.QuotedName {
			qualifiers = append(qualifiers, strings.ToLower(after[0].Name()))
		}
	}
	return qualifiers
}

func usesQualified(definition []sqlscan.Token, qualifiers []string, column *catalog.Column) bool {
	for i := 2; i < len(definition); i++ {
		qualifier, dot, name := definition[i-2], definition[i-1], definition[i]
		if dot.Is(".") && strings.EqualFold(name.Name(), column.OldName) && slices.Contains(qualifiers, strings.ToLower(qualifier.Name())) {
			return true
		}
	}
	return false
}

// checkView finds the renamed or dropped objects that a view needs. The server would allow the change, and leave the view broken.
func (r *compiler) checkView(c *tableChange, name string, definition []sqlscan.Token) {
	qualifiers := r.qualifiers(c, definition)
	switch {
	case len(qualifiers) == 0:
	case c.has(plan.DropTable, plan.RenameTable):
		r.AddObstacle("view %s needs table %s", name, c.From.OldName.Name)
	default:
		r.checkIndexHints(c, "view "+name, definition)
		for _, column := range c.From.Columns {
			if c.losesName(column) && usesQualified(definition, qualifiers, column) {
				r.AddObstacle("view %s needs column %s.%s", name, c.name(), column.OldName)
			}
		}
	}
}

// checkIndexHints looks for USE INDEX and its like in SQL that reads the table. Such a hint fails once its index is renamed or dropped.
func (r *compiler) checkIndexHints(c *tableChange, user string, tokens []sqlscan.Token) {
	steps := c.of(plan.DropIndex, plan.RenameIndex)
	if len(steps) == 0 {
		return
	}
	for i := range tokens {
		if !sqlscan.Starts(tokens[i:], "USE INDEX", "FORCE INDEX", "IGNORE INDEX", "USE KEY", "FORCE KEY", "IGNORE KEY") {
			continue
		}
		for _, token := range tokens[i : i+max(sqlscan.Index(tokens[i:], ")"), 0)] {
			named := func(index *catalog.Index) bool { return strings.EqualFold(index.Name, token.Name()) }
			if slices.ContainsFunc(steps, func(step plan.Step) bool { return named(step.Index.From) }) &&
				!slices.ContainsFunc(c.To.Indexes, named) {
				r.AddObstacle("%s needs index %s of table %s", user, token.Name(), c.name())
			}
		}
	}
}

// checkColumn finds what depends on a dropped or renamed column within its own table. MariaDB updates such an object after a
// rename, and MySQL refuses the rename.
func (r *compiler) checkColumn(c *tableChange, column *catalog.Column, partitionedBy string) {
	dropped, renameRefused := c.dropped(column), column.Name != column.OldName && variantOf(r.plan.Live) != mariaDB
	if !dropped && !renameRefused {
		return
	}
	label := c.name() + "." + column.OldName
	addLoss := func(what, clause string) {
		r.Dropped = append(r.Dropped, compile.DroppedObject{
			Object: plan.Object{Parent: c.From.Name, Member: column.Name}, Change: "drop column " + label, What: what,
		})
		if clause != "" && !slices.Contains(c.dependentDrops, clause) {
			c.dependentDrops = append(c.dependentDrops, clause)
		}
	}
	for _, other := range c.From.Columns {
		details := columnDetails(other)
		if other != column && !c.dropped(other) && mentions(details.expression+" "+details.check+" "+other.Default, column.OldName) {
			r.AddObstacle("the definition of column %s.%s needs column %s", c.name(), other.Name, label)
		}
	}
	if mentions(partitionedBy, column.OldName) {
		r.AddObstacle("the partitions of %s need column %s", c.name(), label)
	}
	for _, index := range c.remainingIndexes() {
		switch inExpression := mentions(indexDetails(index).expressions, column.OldName); {
		case dropped && index.HandMade && (inExpression || slices.Contains(index.Columns(), column.Name)):
			addLoss("index "+index.Name, "DROP INDEX "+quote(index.Name))
		case inExpression:
			r.AddObstacle("index %s needs column %s", index.Name, label)
		}
	}
	for _, k := range c.checks {
		if dropped && mentions(k.clause, column.OldName) {
			addLoss("check "+k.name, "DROP CONSTRAINT "+quote(k.name))
		}
	}
	if dropped && columnDetails(column).check != "" && columnDetails(column).check != "json_valid("+quote(column.OldName)+")" {
		addLoss("check "+column.OldName, "")
	}
}
