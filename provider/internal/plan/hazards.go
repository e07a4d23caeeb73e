package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// Risk is a way in which a table's rows can make a step lose data or fail.
type Risk string

// The first four risks lose values, and can be approved. The rest make the step impossible.
const (
	DroppedRows    Risk = "droppedRows"
	DroppedValues  Risk = "droppedValues"
	RemadeValues   Risk = "remadeValues"
	AlteredValues  Risk = "alteredValues"
	RejectedValues Risk = "rejectedValues"
	MissingValues  Risk = "missingValues"
	Duplicates     Risk = "duplicates"
	Orphans        Risk = "orphans"
	Violations     Risk = "violations"
)

// Loses reports whether the risk is of losing values, rather than of failing.
func (r Risk) Loses() bool {
	return r == DroppedRows || r == DroppedValues || r == RemadeValues || r == AlteredValues
}

// Hazard is a risk that one step runs on a live table. Whether it is real is known only once the rows are counted.
type Hazard struct {
	Risk Risk
	Step Step
}

// Hazards lists what must be counted before the plan may run.
func (p *Plan) Hazards() []Hazard {
	var hazards []Hazard
	for _, step := range p.Steps {
		if step.Table.From == nil {
			continue
		}
		for _, risk := range risks(step) {
			hazards = append(hazards, Hazard{risk, step})
		}
	}
	return append(hazards, p.duplicatesAfterCasts()...)
}

// duplicatesAfterCasts lists the unique indexes that stay on a column that is cast, since the cast may make distinct values equal.
func (p *Plan) duplicatesAfterCasts() []Hazard {
	var hazards []Hazard
	for _, table := range p.SharedTables() {
		for _, index := range table.To.Indexes {
			stays := func(live *catalog.Index) bool { return sameIndex(live, index) }
			if index.Unique && index.Where == "" && p.converts(table.From, index.Columns()) &&
				slices.ContainsFunc(table.From.Indexes, stays) {
				hazards = append(hazards, Hazard{Duplicates, Step{Kind: CreateIndex, Table: table, Index: Pair[catalog.Index]{To: index}}})
			}
		}
	}
	return hazards
}

func risks(step Step) []Risk {
	from, to := step.Column.From, step.Column.To
	switch step.Kind {
	case DropTable:
		return []Risk{DroppedRows}
	case DropColumn:
		return []Risk{DroppedValues}
	case AddColumn:
		if to.Required && !to.Filled() {
			return []Risk{MissingValues}
		}
	case AlterColumn:
		var risks []Risk
		missing := to.Required && !from.Required
		switch step.Conversion {
		case Cast:
			if to.Type.IsEnum() {
				risks = append(risks, RejectedValues)
			} else {
				risks = append(risks, AlteredValues)
			}
		case Remake:
			risks, missing = append(risks, RemadeValues), to.Required && !to.Filled()
		}
		if missing {
			risks = append(risks, MissingValues)
		}
		return risks
	case CreateIndex:
		if step.Index.To.Unique {
			return []Risk{Duplicates}
		}
	case AddCheck:
		return []Risk{Violations}
	case AddForeignKey:
		if !step.ForeignKey.To.NotValid {
			return []Risk{Orphans}
		}
	}
	return nil
}

// Object is what the hazard's step changes.
func (h Hazard) Object() Object {
	object := Object{Parent: h.Step.Table.From.Name}
	switch column := h.Step.Column; {
	case column.From != nil:
		object.Member = column.From.Name
	case column.To != nil:
		object.Member = column.To.Name
	}
	return object
}

// RemovesValues reports whether the hazard is that of a column whose enum loses values.
func (h Hazard) RemovesValues() bool {
	if h.Risk != RejectedValues {
		return false
	}
	from, to := h.Step.Column.From.Type, h.Step.Column.To.Type
	return from.Enum == to.Enum && from.List == to.List
}

// Describe says what the hazard's step does.
func (p *Plan) Describe(h Hazard) string {
	name, step, spell := p.Label(h.Object()), h.Step, p.Spell
	switch h.Risk {
	case DroppedRows:
		return "drop table " + name
	case DroppedValues:
		return "drop column " + name
	case RemadeValues:
		return fmt.Sprintf("remake column %s (no cast from %s to %s)", name, spell(step.Column.From.Type), spell(step.Column.To.Type))
	case AlteredValues, RejectedValues:
		from, to := step.Column.From.Type, step.Column.To.Type
		if collation := step.Column.From.NewCollation; collation != "" && from == to {
			return fmt.Sprintf("give column %s the collation %s", name, collation)
		}
		if h.RemovesValues() {
			removed := p.RemovedValues(step.Column)
			return fmt.Sprintf("remove %s from enum %s of column %s", strings.Join(removed, ", "), p.Label(Object{Parent: to.Enum}), name)
		}
		return fmt.Sprintf("cast column %s from %s to %s", name, spell(from), spell(to))
	case MissingValues:
		if step.Kind == AddColumn {
			return "add required column " + name + " with no default"
		}
		return "make column " + name + " required"
	case Duplicates:
		return fmt.Sprintf("make %s (%s) unique", name, cmp.Or(step.Index.To.Expression, strings.Join(step.Index.To.Columns(), ", ")))
	case Violations:
		return fmt.Sprintf("add check %s to %s", step.Check.To.Name, name)
	default:
		key := step.ForeignKey.To
		return fmt.Sprintf("add foreign key %s (%s) to %s", name, strings.Join(key.Columns, ", "), p.Label(Object{Parent: key.Target}))
	}
}

// Source is where the rows that exist get a column's values from.
type Source int

// The sources of a column's values.
const (
	// UnknownSource is for a column that an unmanaged table does not have.
	UnknownSource Source = iota
	// StoredValue is the live column's value, which at most is widened.
	StoredValue
	// CastValue is the live column's value after a cast.
	CastValue
	// DefaultValue is whatever fills a new or remade column.
	DefaultValue
	// NullValue is for a new or remade column that nothing fills.
	NullValue
)

// SourceOf says where a wanted column of a live table gets its values from, so that a dialect can count the duplicates and
// orphans that the table would have after the push.
func (p *Plan) SourceOf(table Pair[catalog.Table], column string) Source {
	switch from := table.From.Column(column); {
	case from == nil && table.From.Unmanaged:
		return UnknownSource
	case from != nil && p.conversions[from] == Cast:
		return CastValue
	case from != nil && p.conversions[from] != Remake:
		return StoredValue
	case table.To.Column(column).Filled():
		return DefaultValue
	}
	return NullValue
}

// AcceptedValues returns the values that a column may hold now, before any rename, if it is to be cast to the enum type to.
func (p *Plan) AcceptedValues(from, to catalog.Type) []string {
	values := slices.Clone(enumsByName(p.Wanted)[to.Enum].Values)
	live := enumsByName(p.Live)
	if kept := live[to.Enum]; kept != nil && p.options.KeepRemoved {
		values = append(values, kept.Values...)
	}
	source := live[from.Enum]
	if source == nil {
		return values
	}
	accepted := set(values)
	var stored []string
	for i, value := range source.Values {
		if accepted[value] {
			stored = append(stored, source.OldValues[i])
		}
	}
	return stored
}
