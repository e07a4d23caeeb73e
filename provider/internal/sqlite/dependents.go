package sqlite

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// noteTableLosses lists the hand-made objects that go with a dropped table.
func (r *renderer) noteTableLosses(table *catalog.Table) {
	var lost []string
	for _, trigger := range r.stored.on("trigger", table.OldName.Name) {
		lost = append(lost, "trigger "+trigger.name)
	}
	for _, index := range table.Indexes {
		if r.plan.HandMade(index) {
			lost = append(lost, "index "+index.Name)
		}
	}
	written := parseDefinition(r.stored.named("table", table.OldName.Name).sql)
	lost = append(lost, sqltext.Each(written.clauses(kindCheck), (*clause).String)...)
	r.noteLosses(plan.Object{Parent: table.Name}, "drop table ", lost)
}

// dropDependents drops the hand-made indexes and checks that name a dropped column, and lists them.
func (r *renderer) dropDependents(e *edit, column *catalog.Column) {
	var lost []string
	for _, index := range e.From.Indexes {
		uses := slices.Contains(index.Columns(), column.Name) || mentions(r.stored.named("index", index.Name).sql, column.OldName)
		switch {
		case !uses || index.Primary || r.droppedIndexes[index.Name]:
			continue
		case indexDetails(index).constraint:
			e.dropKey(index)
			e.rebuilds = true
		default:
			r.dropIndex(index.Name)
		}
		if r.plan.HandMade(index) {
			lost = append(lost, "index "+index.Name)
		}
	}
	written := parseDefinition(r.stored.named("table", e.From.OldName.Name).sql)
	for _, check := range written.clauses(kindCheck) {
		if mentions(check.sql, column.OldName) || slices.Equal(check.columns, []string{column.OldName}) {
			lost = append(lost, check.sql)
		}
	}
	for _, check := range e.clauses(kindCheck) {
		if mentions(check.sql, column.OldName) {
			e.discard(check)
		}
	}
	r.noteLosses(plan.Object{Parent: e.From.Name, Member: column.Name}, "drop column ", lost)
}

func (r *renderer) noteLosses(object plan.Object, change string, lost []string) {
	for _, what := range lost {
		r.losses = append(r.losses, compile.DroppedObject{Object: object, Change: change + r.plan.Label(object), What: what})
	}
}
