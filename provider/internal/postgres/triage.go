package postgres

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/compile"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// triage decides what becomes of each dependent.
type triage struct {
	plan *plan.Plan
	// planned are the columns, indexes and keys that the plan's own steps drop or rewrite, and
	// declared those that a schema could have made. Both go by stored names.
	planned, declared map[part]bool
	dropped           map[catalog.Name]bool

	// lost are the dependents that go with a drop, by id.
	lost       map[string]bool
	casualties []compile.DroppedObject
	// hindrances are taken down first, and put back unless lost.
	hindrances []*dependent
	obstacles  []string
	seen       map[string]*dependent
}

// part tells a column from an index or a key of the same name.
type part struct {
	plan.Object
	column bool
}

func (d dependent) key() part {
	return part{d.part, d.kind == "table column" || d.kind == "generated column" || d.kind == "default value"}
}

func newTriage(p *plan.Plan) *triage {
	t := &triage{
		plan: p, planned: map[part]bool{}, declared: map[part]bool{}, dropped: map[catalog.Name]bool{},
		lost: map[string]bool{}, seen: map[string]*dependent{},
	}
	for _, table := range p.Live.Tables {
		for _, index := range table.Indexes {
			t.declared[part{Object: plan.Object{Parent: table.OldName, Member: index.Name}}] = !p.HandMade(index)
		}
	}
	for _, step := range p.Steps {
		table := step.Table.From
		switch {
		case step.Kind == plan.DropTable:
			t.dropped[table.OldName] = true
		case step.Kind == plan.DropForeignKey:
			t.planned[part{Object: plan.Object{Parent: table.OldName, Member: step.ForeignKey.From.Name}}] = true
		case step.Kind == plan.DropIndex:
			t.planned[part{Object: plan.Object{Parent: table.OldName, Member: step.Index.From.Name}}] = true
			// A declared index that is only being rebuilt with other settings is not a loss.
			if index := step.Index.From; p.HandMade(index) && !index.Invalid {
				t.lose(plan.Object{Parent: table.Name, Member: index.Name}, "replace index", "it was made by hand, and the schema needs its name")
			}
		case step.Kind == plan.DropColumn, step.Conversion != plan.Unchanged:
			column := step.Column.From
			// A generated column must still make way for a change to what it is computed from.
			t.planned[part{plan.Object{Parent: table.OldName, Member: column.OldName}, true}] = !column.Generated
			if step.Kind == plan.AlterColumn && columnDetails(column).domain != "" {
				t.lose(plan.Object{Parent: table.Name, Member: column.Name}, "retype column", "its domain "+columnDetails(column).domain)
			}
		}
	}
	return t
}

func (t *triage) lose(object plan.Object, change, what string) {
	t.casualties = append(t.casualties, compile.DroppedObject{Object: object, Change: change + " " + t.plan.Label(object), What: what})
}

func drops(step plan.Step) bool { return step.Kind == plan.DropTable || step.Kind == plan.DropColumn }

func (t *triage) noteLoss(root plan.Step, d dependent) {
	if !drops(root) || !d.automatic || t.lost[d.id] {
		return
	}
	t.lost[d.id] = true
	ordinary := slices.Contains([]string{"default value", "sequence", "constraint n", "constraint f", "table column"}, d.kind) && !handMadeSequence(root, d)
	// A partition is named once, not with each of its parts.
	ofPartition := d.part.Parent.Name != "" && d.part.Parent != root.Table.From.OldName && root.Kind == plan.DropTable
	if !ordinary && !ofPartition && !t.planned[d.key()] && !t.declared[d.key()] {
		t.lose(plan.Hazard{Step: root}.Object(), "drop", d.description)
	}
}

// handMadeSequence is true of a sequence that a column owns without being filled by it alone.
func handMadeSequence(root plan.Step, d dependent) bool {
	return d.kind == "sequence" && slices.ContainsFunc(root.Table.From.Columns, func(c *catalog.Column) bool {
		return c.Sequence.Name != "" && !c.Autoincrement && strings.HasSuffix(strings.TrimSuffix(d.description, `"`), c.Sequence.Name)
	})
}

func (t *triage) noteHindrance(root plan.Step, d dependent) {
	// The server will not drop an exclusion constraint for a column that only its predicate names.
	goesUnaided := drops(root) && d.automatic && (d.kind != "constraint x" || root.Kind == plan.DropTable)
	if t.planned[d.key()] || goesUnaided || !inTheWay(root, d) {
		return
	}
	if earlier := t.seen[d.id]; earlier != nil {
		earlier.depth = max(earlier.depth, d.depth)
		if !drops(root) {
			return
		}
	}
	switch {
	case t.lost[d.id] && (d.key().column || root.Kind == plan.DropEnum), d.key().column && t.dropped[d.part.Parent]:
		// Gone by the time that it would matter.
	case !t.lost[d.id] && (drops(root) || !slices.Contains(restorable, d.kind)):
		if obstacle := fmt.Sprintf("%s depends on %s", d.description, t.describe(root)); !slices.Contains(t.obstacles, obstacle) {
			t.obstacles = append(t.obstacles, obstacle)
		}
	case t.seen[d.id] == nil && slices.Contains(restorable, d.kind):
		t.seen[d.id] = &d
		t.hindrances = append(t.hindrances, &d)
	}
}

// inTheWay is false of what the server carries through a change of type by itself.
func inTheWay(root plan.Step, d dependent) bool {
	if d.kind == "constraint n" || d.kind == "sequence" {
		return false
	}
	switch {
	case root.Kind != plan.AlterColumn, d.carried:
		return true
	case !d.direct, d.kind == "plain index", d.kind == "constraint p", d.kind == "constraint u", d.kind == "statistics object":
		return false
	case d.kind == "index", strings.HasPrefix(d.kind, "constraint "):
		return root.Conversion >= plan.Cast
	}
	return true
}

func (t *triage) describe(root plan.Step) string {
	switch root.Kind {
	case plan.DropEnum:
		return "enum " + t.plan.Label(plan.Object{Parent: root.Enum.From.Name}) + ", which would be dropped or made anew"
	case plan.DropIndex:
		return "index " + root.Index.From.Name + ", which would be dropped"
	case plan.AlterColumn:
		return t.plan.Label(plan.Hazard{Step: root}.Object()) + ", whose type would change"
	default:
		return t.plan.Label(plan.Hazard{Step: root}.Object()) + ", which would be dropped"
	}
}
