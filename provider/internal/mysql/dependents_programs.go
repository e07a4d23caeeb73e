package mysql

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/routine"
)

// reading is a program with what its body names.
type reading struct {
	storedProgram
	routine.Body
}

// readSurvivors leaves out the triggers of dropped tables, which are losses.
func (r *preparation) readSurvivors(programs []storedProgram) []reading {
	var readings []reading
	for _, p := range programs {
		owner := slices.IndexFunc(r.changes, func(c *change) bool { return c.From != nil && r.names(c, p.Table) && c.has(plan.DropTable) })
		if owner < 0 {
			readings = append(readings, reading{p, p.read()})
			continue
		}
		c := r.changes[owner]
		r.findings.Dropped = append(r.findings.Dropped,
			compile.DroppedObject{Object: plan.Object{Parent: c.From.Name}, Change: "drop table " + c.name(), What: p.String()})
	}
	return readings
}

// means reports whether a name in a body is the table's.
func (r *preparation) means(written catalog.Name, table *catalog.Table) bool {
	return strings.EqualFold(written.Name, table.OldName.Name) && (written.Namespace == "" || strings.EqualFold(written.Namespace, r.database))
}

func (r *preparation) among(written []catalog.Name, table *catalog.Table) bool {
	return slices.ContainsFunc(written, func(name catalog.Name) bool { return r.means(name, table) })
}

// keywords are the reserved words that are common as columns' names. A column so named must be quoted or qualified.
var keywords = []string{"order", "group", "key", "from", "to", "by", "in", "desc", "limit", "values", "index", "default", "left", "right"}

func (r *preparation) usesColumn(p reading, table *catalog.Table, column *catalog.Column) bool {
	if name := strings.ToLower(column.OldName); slices.Contains(keywords, name) &&
		!slices.ContainsFunc([]string{"`", `"`, "."}, func(mark string) bool { return strings.Contains(strings.ToLower(p.Text), mark+name) }) {
		return false
	}
	return slices.ContainsFunc(p.Columns, func(used routine.Column) bool {
		return strings.EqualFold(used.Name, column.OldName) && r.among(used.Tables, table)
	})
}

// checkProgram finds what a change takes away from a program, which would fail when it is next called.
func (r *preparation) checkProgram(c *change, p reading) {
	if p.Text == "" {
		if c.has(plan.DropTable, plan.RenameTable) || slices.ContainsFunc(c.From.Columns, c.vanishes) {
			r.warn("%s was not checked against the renames and drops, since this account may not read its body", p)
		}
		return
	}
	if r.among(p.Tables, c.From) {
		if c.has(plan.DropTable, plan.RenameTable) {
			r.obstacle("%s needs table %s", p, c.From.OldName.Name)
			return
		}
		r.checkIndexHints(c, p.String(), p.Text)
	}
	for _, column := range c.From.Columns {
		if !c.has(plan.DropTable) && c.vanishes(column) && r.usesColumn(p, c.From, column) {
			r.obstacle("%s needs column %s.%s", p, c.name(), column.OldName)
		}
	}
}

func (r *preparation) checkInserts(p reading) {
	for _, insert := range p.Inserts {
		var target, source []plan.Step
		for _, c := range r.changes {
			if c.From == nil || c.To == nil {
				continue
			}
			if r.means(insert.Table, c.From) {
				target = c.steps
			}
			if r.among(insert.Row, c.From) {
				source = append(source, c.steps...)
			}
		}
		for _, fault := range insert.Faults(target, source) {
			r.obstacle("%s %s", p, fault)
		}
	}
}
