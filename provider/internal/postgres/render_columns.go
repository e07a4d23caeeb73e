package postgres

import (
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// columns writes steps of one kind on one table.
func (r *renderer) columns(steps []plan.Step) {
	table := steps[0].Table.From
	var clauses []string
	for _, step := range steps {
		switch step.Kind {
		case plan.DropColumn:
			clauses = append(clauses, "DROP COLUMN "+quote(step.Column.From.Name))
		case plan.AddColumn:
			clauses = append(clauses, "ADD COLUMN "+r.columnDefinition(step.Column.To))
		default:
			r.prepareSequence(step)
			clauses = append(clauses, r.alterColumn(step)...)
		}
	}
	target := sqltext.If(steps[0].Kind == plan.DropColumn && plan.HasManagedChildren(table), "ONLY ") + r.name(table.Name)
	switch len(clauses) {
	case 0:
	case 1:
		r.emit("ALTER TABLE %s %s", target, clauses[0])
	default:
		r.emit("ALTER TABLE %s\n    %s", target, strings.Join(clauses, ",\n    "))
	}
	for _, step := range steps {
		if step.Kind == plan.AlterColumn {
			r.finishSequence(step)
		}
	}
}

func (r *renderer) alterColumn(step plan.Step) []string {
	from, to := step.Column.From, step.Column.To
	var clauses []string
	add := func(clause string) { clauses = append(clauses, "ALTER COLUMN "+quote(to.Name)+" "+clause) }

	newDefault, retyped := to.Default, step.Conversion != plan.Unchanged
	if gainsSequence(step) {
		newDefault = "nextval(" + literal(r.name(r.sequenceOf(step))) + ")"
	}
	// The server would cast the old default to the new type, and often cannot.
	resetDefault := (!from.Autoincrement || !to.Autoincrement) && (retyped || from.Default != newDefault || from.Autoincrement)
	if resetDefault && !from.Identity && (from.Default != "" || from.Autoincrement) && (retyped || newDefault == "") {
		add("DROP DEFAULT")
	}
	if from.Required && !to.Required {
		add("DROP NOT NULL")
	}
	if retyped && !r.retypedByParent(step) {
		collate := sqltext.If(from.Collation != "" && familyOf(to.Type) == textFamily, " COLLATE "+from.Collation)
		add("TYPE " + r.Spell(to.Type) + collate + r.using(step, newDefault))
		if toastable(to.Type) {
			for _, clause := range columnDetails(from).storage {
				add(clause)
			}
		}
	}
	if resetDefault && newDefault != "" {
		add("SET DEFAULT " + newDefault)
	}
	if to.Required && !from.Required {
		add("SET NOT NULL")
	}
	return clauses
}

func (r *renderer) retypedByParent(step plan.Step) bool {
	name := step.Column.From.Name
	parent := plan.InheritedFrom(step.Table.From, name)
	return parent != nil && r.plan.Conversion(parent.Column(name)) != plan.Unchanged
}

// using writes the USING clause of ALTER TYPE. A remade column is overwritten in place, so it keeps its position, grants and indexes.
func (r *renderer) using(step plan.Step, newDefault string) string {
	from, to := step.Column.From, step.Column.To
	switch {
	case from.Generated || step.Conversion == plan.Widening:
		return ""
	case step.Conversion == plan.Cast:
		return " USING " + r.cast(quote(to.Name), from.Type, to.Type)
	case newDefault != "":
		return " USING " + newDefault
	default:
		return " USING NULL"
	}
}

func gainsSequence(step plan.Step) bool {
	return step.Column.To.Autoincrement && !step.Column.From.Autoincrement
}

// sequenceOf is the sequence that the column owns, or a free name for one.
func (r *renderer) sequenceOf(step plan.Step) catalog.Name {
	if owned := step.Column.From.Sequence; owned.Name != "" {
		return owned
	}
	table := step.Table.From.Name
	usual := r.SequenceName(table.Name, step.Column.To.Name)
	name := catalog.Name{Namespace: table.Namespace, Name: usual}
	for n := 1; r.plan.Live.OtherRelations[name] != ""; n++ {
		name.Name = sqltext.WithSuffix(usual, strconv.Itoa(n), nameLimit)
	}
	return name
}

// prepareSequence creates or widens a column's sequence, or drops its identity, before the column is altered.
func (r *renderer) prepareSequence(step plan.Step) {
	table, from, to := step.Table.From, step.Column.From, step.Column.To
	sequence, owned := r.name(r.sequenceOf(step)), from.Sequence.Name != ""
	outgrows := step.Conversion == plan.Widening && to.Type.Name == "BIGINT" && to.Filled()
	switch {
	case from.Identity && !to.Autoincrement:
		r.emit("ALTER TABLE %s ALTER COLUMN %s DROP IDENTITY", r.name(table.Name), quote(to.Name))
	case columnDetails(from).narrowSequence.Name != "" && outgrows:
		r.emit("ALTER SEQUENCE %s AS BIGINT", r.name(columnDetails(from).narrowSequence))
	case owned && outgrows && !from.Identity:
		r.emit("ALTER SEQUENCE %s AS BIGINT", sequence)
	case from.Identity || !to.Autoincrement:
	case owned && step.Conversion != plan.Unchanged && serials[to.Type.Name] != "":
		r.emit("ALTER SEQUENCE %s AS %s", sequence, to.Type.Name)
	case !owned && !from.Autoincrement:
		r.emit("CREATE SEQUENCE %s AS %s", sequence, to.Type.Name)
		if tableDetails(table).owner != "" {
			r.emit("ALTER SEQUENCE %s OWNER TO %s", sequence, quote(tableDetails(table).owner))
		}
		r.emit("ALTER SEQUENCE %s OWNED BY %s.%s", sequence, r.name(table.Name), quote(to.Name))
	}
}

// finishSequence moves a new sequence past the column's highest value, or drops one that is no longer used. The table is locked
// by then, so no higher value can be inserted meanwhile.
func (r *renderer) finishSequence(step plan.Step) {
	table, from, to := step.Table.From, step.Column.From, step.Column.To
	sequence := r.name(r.sequenceOf(step))
	switch {
	case gainsSequence(step):
		r.emit("SELECT setval(%[1]s, max(%[2]s)) FROM %[3]s HAVING max(%[2]s) >= (SELECT last_value FROM %[4]s)",
			literal(sequence), quote(to.Name), r.name(table.Name), sequence)
	case from.Autoincrement && !to.Autoincrement && !from.Identity && r.ownsSerial(table, from) &&
		!columnDetails(from).sequenceShared && !strings.Contains(to.Default, from.Sequence.Name):
		r.emit("DROP SEQUENCE %s", sequence)
	}
}

// ownsSerial reports whether the column's sequence has a name that the server gave it, perhaps
// when the table had another.
func (d Dialect) ownsSerial(table *catalog.Table, column *catalog.Column) bool {
	name := strings.TrimRight(column.Sequence.Name, "0123456789")
	return name == d.SequenceName(table.Name.Name, column.Name) || strings.HasSuffix(name, "_"+column.Name+"_seq")
}
