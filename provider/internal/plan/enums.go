package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

func enumsByName(database *catalog.Database) map[catalog.Name]*catalog.Enum {
	byName := make(map[catalog.Name]*catalog.Enum, len(database.Enums))
	for _, enum := range database.Enums {
		byName[enum.Name] = enum
	}
	return byName
}

// diffEnums returns the enums that lose a value. PostgreSQL cannot remove a value, so such an enum is renamed, created again
// and dropped. So is an Ordered one whose values change places. For any other, as in Prisma 5 to 7, the order is ignored.
func (p *Plan) diffEnums() map[catalog.Name]bool {
	live, replaced := enumsByName(p.Live), map[catalog.Name]bool{}
	for _, to := range p.Wanted.Enums {
		if p.ignoredEnum(to.Name) || p.Wanted.TextEnums && live[to.Name] == nil {
			continue
		}
		pair := Pair[catalog.Enum]{From: live[to.Name], To: to}
		if pair.From == nil {
			p.add(Step{Kind: CreateEnum, Enum: pair})
			continue
		}
		removed := missing(pair.From.Values, to.Values)
		reordered := to.Ordered && len(removed) == 0 && !slices.Equal(pair.From.Values, missing(to.Values, missing(to.Values, pair.From.Values)))
		if len(removed) > 0 && !p.options.KeepRemoved || reordered {
			replaced[to.Name] = true
			for _, kind := range []Kind{RenameOldEnum, CreateEnum, DropEnum} {
				p.add(Step{Kind: kind, Enum: pair, New: temporaryEnumName(to.Name)})
			}
			continue
		}
		for _, value := range removed {
			p.Kept = append(p.Kept, "enum value "+p.Wanted.Label(to.Name)+"."+value)
		}
		if !p.Wanted.TextEnums {
			p.addEnumValues(pair)
		}
	}
	return replaced
}

// addEnumValues puts each new value where the schema has it, so that the values sort as they would in a new database.
func (p *Plan) addEnumValues(pair Pair[catalog.Enum]) {
	present := set(pair.From.Values)
	var waiting []string
	flush := func(before string) {
		for _, value := range waiting {
			p.add(Step{Kind: AddEnumValue, Enum: pair, New: catalog.Name{Name: value}, Before: before})
		}
		waiting = nil
	}
	for _, value := range pair.To.Values {
		if present[value] {
			flush(value)
		} else {
			waiting = append(waiting, value)
		}
	}
	flush("")
}

// unwantedEnums lists the live enums that the schema lacks, and that nothing will use once the other steps have run.
func (p *Plan) unwantedEnums() []*catalog.Enum {
	wanted, used := enumsByName(p.Wanted), map[catalog.Name]bool{}
	for _, table := range p.Live.Tables {
		to := p.tables[table.Name].To
		for _, column := range table.Columns {
			if !column.Type.IsEnum() {
				continue
			}
			removed := to == nil || to.Column(column.Name) == nil
			kept := removed && (p.options.KeepRemoved || to != nil && column.Generated)
			if table.Unmanaged || kept || !removed && to.Column(column.Name).Type.Enum == column.Type.Enum {
				used[column.Type.Enum] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(p.Live.Enums), func(enum *catalog.Enum) bool {
		// A pull leaves out an enum with no values, which a schema cannot declare.
		return wanted[enum.Name] != nil || len(enum.Values) == 0 || enum.UsedElsewhere || used[enum.Name] || p.ignoredEnum(enum.Name)
	})
}

func (p *Plan) dropEnums() {
	for _, enum := range p.unwantedEnums() {
		if p.options.KeepRemoved {
			p.Kept = append(p.Kept, "enum "+p.Wanted.Label(enum.Name))
			continue
		}
		step := Step{Kind: DropEnum, Enum: Pair[catalog.Enum]{From: enum}, New: enum.Name}
		// Tables and enums share one set of names, so an enum must first give up a name that a new table needs.
		if p.tables[enum.Name].To != nil {
			step.New = temporaryEnumName(enum.Name)
			p.add(Step{Kind: RenameOldEnum, Enum: step.Enum, New: step.New})
		}
		p.add(step)
	}
}

// valueChanges returns the values that a column's enum loses and gains, other than by renames.
func (p *Plan) valueChanges(column Pair[catalog.Column]) (removed, added []string) {
	from, to := valuesAfterRenames(column.From), column.To.Type.Values()
	if name := column.To.Type.Enum; len(to) == 0 {
		from, to = enumsByName(p.Live)[name].Values, enumsByName(p.Wanted)[name].Values
	}
	return missing(from, to), missing(to, from)
}

// RemovedValues are the values that a column's enum loses, other than by renames.
func (p *Plan) RemovedValues(column Pair[catalog.Column]) []string {
	removed, _ := p.valueChanges(column)
	return removed
}

func temporaryEnumName(name catalog.Name) catalog.Name {
	return catalog.Name{Namespace: name.Namespace, Name: temporaryName(name.Name)}
}

func set(values []string) map[string]bool {
	members := make(map[string]bool, len(values))
	for _, value := range values {
		members[value] = true
	}
	return members
}

// missing returns the values that others lacks.
func missing(values, others []string) []string {
	present := set(others)
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return present[value] })
}
