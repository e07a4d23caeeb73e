package postgres

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// liftRowSecurity lets a table's owner see all of its rows. The statement locks the table, so no other session sees the change.
func liftRowSecurity(table string) string {
	return "ALTER TABLE " + table + " NO FORCE ROW LEVEL SECURITY"
}

// lockable is false of an unmanaged table that another role owns. Such a table can only be the target of a foreign key.
func lockable(table *catalog.Table) bool { return tableDetails(table).owner == "" || !table.Unmanaged }

// withForcedRowSecurity lists those of the tables whose policies would hide rows from us, and that we may alter.
func withForcedRowSecurity(tables ...*catalog.Table) []*catalog.Table {
	var found []*catalog.Table
	for _, table := range tables {
		if table != nil && tableDetails(table).forcesRowSecurity && lockable(table) && !slices.Contains(found, table) {
			found = append(found, table)
		}
	}
	return found
}

// readThroughPolicies lists the tables that the steps would read through their policies. The server validates a foreign key
// that way, and would then miss both parents and orphans.
func (r *renderer) readThroughPolicies(steps []plan.Step) []*catalog.Table {
	var tables []*catalog.Table
	widened := map[catalog.Name]*catalog.Table{}
	for _, step := range steps {
		if step.Kind == plan.AddForeignKey || step.Kind == plan.AlterColumn && gainsSequence(step) {
			tables = append(tables, step.Table.From, step.Target.From)
		}
		if step.Conversion == plan.Widening {
			widened[step.Table.From.Name] = step.Table.From
		}
	}
	// A key that stays over a widened column is checked again.
	for _, child := range r.plan.Live.Tables {
		for _, key := range child.ForeignKeys {
			if parent := widened[key.Target]; parent != nil && slices.ContainsFunc(key.References, func(name string) bool {
				return r.plan.Conversion(parent.Column(name)) == plan.Widening
			}) {
				tables = append(tables, child, parent)
			}
		}
	}
	// A dropped table is left out, since FORCE ROW LEVEL SECURITY could not be restored on it.
	return slices.DeleteFunc(withForcedRowSecurity(tables...), func(table *catalog.Table) bool {
		return slices.ContainsFunc(steps, func(step plan.Step) bool { return step.Kind == plan.DropTable && step.Table.From == table })
	})
}
