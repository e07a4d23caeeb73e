package compile

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Changes lists those of a plan's steps.
func Changes(p *plan.Plan) (changes []program.Change) {
	for _, step := range p.Steps {
		changes = append(changes, changesOf(p, step)...)
	}
	return changes
}

// changesOf describes a step in terms that are the same on every attempt: new names, and no trace of how far an earlier
// attempt came. It returns none for a step that only clears up after one, or that makes room for another step.
func changesOf(p *plan.Plan, step plan.Step) []program.Change {
	var table catalog.Name
	if t := cmp.Or(step.Table.To, step.Table.From); t != nil {
		table = t.Name
	}
	label := func(parent catalog.Name, member string) string {
		return p.Label(plan.Object{Parent: parent, Member: member})
	}
	change := func(object, definition string) []program.Change {
		return []program.Change{program.NewChange(step.Kind.String(), object, definition)}
	}
	switch step.Kind {
	case plan.CreateNamespace:
		return change(step.New.Namespace, "")
	case plan.CreateExtension, plan.AlterExtension:
		return change(step.Extension.To.Name, words(step.Extension.To.Version, step.Extension.To.Namespace))
	case plan.RenameEnum, plan.RenameTable, plan.RenameSequence:
		return change(label(step.New, ""), "from "+label(step.Old, ""))
	case plan.RenameEnumValue:
		return change(label(step.Enum.From.Name, step.New.Name), "from "+step.Old.Name)
	case plan.RenameColumn:
		return change(label(table, step.New.Name), "from "+step.Old.Name)
	case plan.RenameIndex, plan.RenameForeignKey, plan.RenameCheck:
		if step.Kind == plan.RenameIndex && strings.HasPrefix(step.Old.Name, plan.NewHelperPrefix) {
			// An interrupted push has built the index under a temporary name, so this is the end of creating it.
			return changesOf(p, plan.Step{Kind: plan.CreateIndex, Table: step.Table, Index: step.Index})
		}
		if !strings.HasPrefix(step.New.Name, plan.HelperPrefix) {
			return change(label(table, step.New.Name), "")
		}
	case plan.DropForeignKey:
		if key := step.ForeignKey.From; !key.ValidationPending {
			// The key's name is left out, since MySQL changes it when the table is renamed.
			return change(label(table, ""), foreignKey(p, key))
		}
	case plan.AddForeignKey:
		return change(label(table, step.ForeignKey.To.Name), foreignKey(p, step.ForeignKey.To))
	case plan.DropIndex:
		if from := step.Index.From; !from.Invalid && !strings.HasPrefix(from.Name, plan.HelperPrefix) {
			return change(label(table, from.Name), index(from))
		}
	case plan.CreateIndex:
		created := change(label(table, step.Index.To.Name), index(step.Index.To))
		if step.Index.To.Constraint {
			// On a large table, the index is built before it is given to the constraint.
			created[0].Remainders = program.IDs(changesOf(p, plan.Step{Kind: plan.AttachIndex, Table: step.Table, Index: step.Index}))
		}
		return created
	case plan.AttachIndex:
		return change(label(table, step.Index.To.Name), "")
	case plan.DropCheck:
		if !step.Check.From.ValidationPending {
			return change(label(table, step.Check.From.Name), "")
		}
	case plan.AddCheck:
		return change(label(table, step.Check.To.Name), step.Check.To.Expression)
	case plan.DropPolicy:
		return change(label(table, step.Policy.From.Name), "")
	case plan.CreatePolicy:
		return change(label(table, step.Policy.To.Name), policy(step.Policy.To))
	case plan.SetRowSecurity:
		return change(label(table, ""), cmp.Or(sqltext.If(step.Table.To.RowSecurity, "on"), "off"))
	case plan.DropTable:
		return change(label(table, ""), "")
	case plan.CreateTable:
		return change(label(table, ""), tableDefinition(p, step.Table.To))
	case plan.DropColumn:
		return change(label(table, step.Column.From.Name), "")
	case plan.AddColumn:
		added := change(label(table, step.Column.To.Name), column(p, step.Column.To))
		// Where a column is filled after it is added, it gets its default and its NOT NULL last.
		added[0].Remainders = program.IDs(attributeChanges(added[0].Object, &catalog.Column{}, step.Column.To))
		return added
	case plan.AlterColumn:
		return alterations(p, step, label(table, step.Column.To.Name))
	case plan.CreateEnum:
		return change(label(step.Enum.To.Name, ""), values(step.Enum.To.Values))
	case plan.AddEnumValue:
		return change(label(step.Enum.To.Name, step.New.Name), "")
	case plan.DropEnum:
		if !strings.HasPrefix(step.Enum.From.Name.Name, plan.HelperPrefix) {
			return change(label(step.Enum.From.Name, ""), values(step.Enum.From.Values))
		}
	}
	return nil
}

// alterations has a change for each thing about a column that the step alters, so that a reviewed new default does not also
// allow a new type.
func alterations(p *plan.Plan, step plan.Step, name string) (changes []program.Change) {
	from, to := step.Column.From, step.Column.To
	alter := func(definition string) {
		changes = append(changes, program.NewChange(step.Kind.String(), name, definition))
	}
	switch {
	case step.Conversion == plan.Unchanged:
	case from.Type.Inline != "" && to.Type.Inline != "":
		alter("to " + p.Spell(to.Type))
		for _, value := range p.RemovedValues(step.Column) {
			alter(fmt.Sprintf("without the value %q", value))
		}
	default:
		alter("from " + p.Spell(from.Type) + " to " + p.Spell(to.Type))
	}
	return append(changes, attributeChanges(name, from, to)...)
}

func attributeChanges(name string, from, to *catalog.Column) (changes []program.Change) {
	alter := func(differs bool, set, unset string) {
		if differs {
			changes = append(changes, program.NewChange(plan.AlterColumn.String(), name, cmp.Or(set, unset)))
		}
	}
	alter(from.Required != to.Required, sqltext.If(to.Required, "NOT NULL"), "NULL")
	alter(defaultOf(from) != defaultOf(to), defaultOf(to), "with no default")
	alter(from.OnUpdate != to.OnUpdate, sqltext.If(to.OnUpdate != "", "ON UPDATE "+to.OnUpdate), "with no ON UPDATE")
	return changes
}

func defaultOf(c *catalog.Column) string {
	if c.Autoincrement {
		return "AUTOINCREMENT"
	}
	return sqltext.If(c.Default != "", "DEFAULT "+c.Default)
}

func tableDefinition(p *plan.Plan, table *catalog.Table) string {
	var parts []string
	for _, c := range table.Columns {
		parts = append(parts, c.Name+" "+column(p, c))
	}
	for _, i := range table.Indexes {
		if i.Primary {
			parts = append(parts, index(i))
		}
	}
	return strings.Join(parts, ", ")
}

func column(p *plan.Plan, c *catalog.Column) string {
	return words(p.Spell(c.Type), sqltext.If(c.Required, "NOT NULL"), defaultOf(c))
}

func index(i *catalog.Index) string {
	keys := make([]string, len(i.Keys))
	for n, key := range i.Keys {
		keys[n] = words(cmp.Or(key.Column, "an expression")+sqltext.If(key.Length > 0, fmt.Sprintf("(%d)", key.Length)),
			sqltext.If(!key.DefaultClass, key.Class), sqltext.If(key.Descending, "DESC"))
	}
	return words(sqltext.If(i.Primary, "PRIMARY KEY"), sqltext.If(i.Unique && !i.Primary, "UNIQUE"),
		i.Method, "("+cmp.Or(i.Expression, strings.Join(keys, ", "))+")", sqltext.If(i.Options != "", "WITH ("+i.Options+")"),
		sqltext.If(i.Where != "", "WHERE "+i.Where))
}

func policy(p *catalog.Policy) string {
	return words(sqltext.If(p.Restrictive, "RESTRICTIVE"), "FOR", p.Command, "TO", strings.Join(p.Roles, ", "),
		sqltext.If(p.Using != "", "USING ("+p.Using+")"), sqltext.If(p.WithCheck != "", "WITH CHECK ("+p.WithCheck+")"))
}

func foreignKey(p *plan.Plan, key *catalog.ForeignKey) string {
	return fmt.Sprintf("(%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s", strings.Join(key.Columns, ", "),
		p.Label(plan.Object{Parent: key.Target}), strings.Join(key.References, ", "), key.OnDelete, key.OnUpdate)
}

func values(labels []string) string { return fmt.Sprintf("%q", labels) }

// words joins those that are not empty.
func words(all ...string) string {
	var text strings.Builder
	for _, word := range all {
		text.WriteString(sqltext.If(text.Len() > 0 && word != "", " ") + word)
	}
	return text.String()
}

// breaks reports whether an application that was written for the old schema may fail once the step has run.
func breaks(step plan.Step) bool {
	from, to := step.Column.From, step.Column.To
	switch step.Kind {
	case plan.RenameEnum, plan.RenameEnumValue, plan.RenameTable, plan.RenameColumn, plan.DropTable, plan.DropColumn, plan.DropEnum:
		return true
	case plan.AddColumn:
		return to.Required && !to.Filled()
	case plan.AlterColumn:
		return step.Conversion >= plan.Cast || to.Required && (!from.Required || from.Filled() && !to.Filled())
	}
	return false
}
