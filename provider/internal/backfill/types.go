package backfill

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// whileFilled is a column with the type that it has while it is filled. It is widened before that, and cast only afterwards.
func (t Table) whileFilled(name string) *catalog.Column {
	if t.plan.Conversion(t.Live.Column(name)) == plan.Widening {
		return t.wanted(name)
	}
	return t.column(name)
}

// castWarnings has one for each column whose values pass through its old type, which may round them.
func (t Table) castWarnings() (warnings []advice.Text) {
	for _, e := range t.entries {
		live, wanted := t.Live.Column(e.Column), t.wanted(e.Column)
		// An enum that only changes its values has both the old and the new ones meanwhile.
		if t.plan.Conversion(live) == plan.Cast && live.Type != wanted.Type && live.Type.Inline == "" {
			warnings = append(warnings, advice.New("%s: %s is filled as %s, and becomes %s afterwards. "+
				"If the old type would round a value, change the type in an earlier push",
				input.Backfill, t.label(e.Column), t.plan.Spell(live.Type), t.plan.Spell(wanted.Type)))
		}
	}
	return warnings
}

// typeToday is text for a type that the plan may have yet to create or extend.
func (t Table) typeToday(c *catalog.Column) catalog.Type {
	if slices.ContainsFunc(t.plan.Steps, func(step plan.Step) bool {
		ofEnum := step.Enum.To != nil && step.Enum.To.Name == c.Type.Enum || step.Kind == plan.RenameEnum && step.New == c.Type.Enum
		return ofEnum || step.Kind == plan.CreateExtension && t.Live.Column(c.Name) == nil && (c.Type.Raw || c.Type.Name == "CITEXT")
	}) {
		return catalog.Type{Name: "TEXT", List: c.Type.List}
	}
	return c.Type
}
