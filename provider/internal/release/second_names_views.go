package release

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
)

// dropCopiesAfterViews ends the second names in the transaction that makes views again, since a view with SELECT * reads the copies.
// The views are dropped after the renames, so the copies first give up their names. It reports false where there is no such case.
func (d *drafting) dropCopiesAfterViews(dialect Copier, compiled *program.Program) bool {
	isCopy := func(second catalog.SecondName) bool { return second.Column != "" }
	renamings := d.renamings()
	if !slices.ContainsFunc(renamings, func(r renaming) bool { return slices.ContainsFunc(r.table.SecondNames, isCopy) }) {
		return false
	}
	at := slices.IndexFunc(compiled.Units, func(unit program.Unit) bool { return slices.ContainsFunc(unit.Statements, d.dropsView) })
	if at < 0 {
		return false
	}
	var first, later helpers
	for _, r := range renamings {
		d.addDrops(&first, compiled, r.table, r.table.OldName, slices.DeleteFunc(slices.Clone(r.table.SecondNames), isCopy))
		for _, second := range r.table.SecondNames {
			if !isCopy(second) {
				continue
			}
			parked := second
			if parked.Name.Name = second.Helper.Name; !unfinished(second) {
				first.add(r.table.OldName, dialect.MoveCopy(r.table.OldName, second, parked))
				first.changes = append(first.changes, d.addDropChange(compiled, r.table, second)...)
			}
			later.add(r.table.Name, dialect.DropSecondName(r.table.Name, parked))
		}
	}
	unit, end := &compiled.Units[at], 0
	for i, statement := range unit.Statements {
		if d.dropsView(statement) {
			end = i + 1
		}
	}
	unit.Statements = slices.Concat(first.statements, unit.Statements[:end], later.statements, unit.Statements[end:])
	unit.Changes, unit.Tables = slices.Concat(unit.Changes, first.changes), slices.Concat(unit.Tables, slices.Compact(first.tables))
	if !slices.Contains(unit.Hazards, program.Breaks) {
		unit.Hazards = append(unit.Hazards, program.Breaks)
	}
	return true
}
