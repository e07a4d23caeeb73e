package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// checkForeignKeys finds the new foreign keys that the server would refuse, and the remaining ones that would block a change.
func (r *compiler) checkForeignKeys() {
	added := map[string]bool{}
	for _, step := range r.plan.Steps {
		if step.Kind != plan.AddForeignKey {
			continue
		}
		added[strings.ToLower(step.ForeignKey.To.Name)] = true
		if why := cmp.Or(r.keyMismatch(step), r.actionConflict(step)); why != "" {
			r.AddObstacle("foreign key %s cannot be made: %s", step.ForeignKey.To.Name, why)
		}
	}
	for _, table := range r.plan.Live.Tables {
		for _, key := range r.byName[table.Name.Name].remainingKeys(table) {
			if added[strings.ToLower(key.Name)] && table.Name == table.OldName {
				r.AddObstacle("foreign key %s cannot be made: a key of table %s has that name", key.Name, table.Name.Name)
			}
			target := r.byName[key.Target.Name]
			if target != nil && target.From != nil && key.Target.Namespace == "" && target.invalidatesKey(key, variantOf(r.plan.Live)) {
				r.AddObstacle("foreign key %s of table %s needs %s (%s) as it is",
					key.Name, table.Name.Name, key.Target.Name, strings.Join(key.References, ", "))
			}
		}
	}
}

// invalidatesKey reports whether the change drops or retypes something that a foreign key to its table depends on. MySQL lets a
// referenced string column grow, and MariaDB does not.
func (c *tableChange) invalidatesKey(key *catalog.ForeignKey, variant string) bool {
	if c.has(plan.DropTable) || c.has(plan.DropIndex) && !covered(key.References, c.remainingIndexes()) {
		return true
	}
	return slices.ContainsFunc(c.steps, func(step plan.Step) bool {
		from, to := step.Column.From, step.Column.To
		if from == nil || !slices.Contains(key.References, from.Name) {
			return false
		}
		mayGrow := variant != mariaDB && familyOf(from.Type) == textFamily
		return to == nil || step.Conversion >= plan.Cast || step.Conversion == plan.Widening && !mayGrow
	})
}

// actionConflict says why the server would refuse a new foreign key's ON DELETE or ON UPDATE, if it would. An action may not
// change a column that a check or a stored generated column uses.
func (r *renderer) actionConflict(step plan.Step) string {
	key, c := step.ForeignKey.To, r.byName[step.Table.To.Name.Name]
	writes := key.OnUpdate == string(psl.Cascade) || key.OnUpdate == string(psl.SetNull) || key.OnDelete == string(psl.SetNull)
	cascades := key.OnDelete == string(psl.Cascade) && variantOf(r.plan.Live) != mariaDB
	for _, name := range key.Columns {
		if c.From == nil || c.From.Column(name) == nil || c.dropped(c.From.Column(name)) {
			continue
		}
		column := c.From.Column(name)
		checked := columnDetails(column).check != "" ||
			slices.ContainsFunc(c.checks, func(k check) bool { return mentions(k.clause, column.OldName) })
		feeds := slices.ContainsFunc(c.From.Columns, func(other *catalog.Column) bool {
			return columnDetails(other).stored && mentions(columnDetails(other).expression, column.OldName)
		})
		if writes && checked || (writes || cascades) && feeds {
			return fmt.Sprintf("%s uses %s.%s, which rules out ON DELETE %s ON UPDATE %s",
				cmp.Or(sqltext.If(feeds, "a generated column"), "a check"), c.name(), name, key.OnDelete, key.OnUpdate)
		}
	}
	return ""
}

// keyMismatch says why the server would refuse a new foreign key between its two tables, if it would.
func (r *renderer) keyMismatch(step plan.Step) string {
	for _, table := range []*catalog.Table{step.Table.From, step.Target.From} {
		switch {
		case table != nil && tableDetails(table).partitioned:
			return table.Name.Name + " is partitioned"
		case table != nil && tableDetails(table).engine != innoDB:
			return table.Name.Name + " is a " + tableDetails(table).engine + " table, and only InnoDB has foreign keys"
		}
	}
	key := step.ForeignKey.To
	if !covered(key.References, step.Target.To.Indexes) {
		return "no index of " + key.Target.Name + " starts with the whole of " + strings.Join(key.References, ", ") + ", in that order"
	}
	for i, name := range key.Columns {
		child, parent := step.Table.To.Column(name), step.Target.To.Column(key.References[i])
		ours, theirs := collationOf(step.Table, child), collationOf(step.Target, parent)
		if familyOf(child.Type) == integerFamily {
			ours, theirs = child.Type.Name, parent.Type.Name
		}
		if ours != theirs {
			return fmt.Sprintf("%s.%s is %s, and %s.%s is %s", step.Table.To.Name.Name, name, ours, key.Target.Name, parent.Name, theirs)
		}
	}
	return ""
}
