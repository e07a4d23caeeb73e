package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// applyControl lists as external the tables and enums that the schema declares, but does not let this push touch.
func (p *Plan) applyControl() {
	external, enums := &p.options.External, enumsByName(p.Live)
	external.Tables, external.Enums = slices.Clip(external.Tables), slices.Clip(external.Enums)
	for _, table := range p.Wanted.Tables {
		if table.Control >= catalog.External || table.Control == catalog.CreateOnly && findTable(p.Live, table.Name) != nil {
			external.Tables = append(external.Tables, fullName(table.Name))
		}
	}
	for _, enum := range p.Wanted.Enums {
		if enum.Control >= catalog.External || enum.Control == catalog.CreateOnly && enums[enum.Name] != nil {
			external.Enums = append(external.Enums, fullName(enum.Name))
		}
	}
}

// keepUndeclared leaves alone what the schema lacks, if that belongs to someone else. It follows the renames.
func (p *Plan) keepUndeclared() {
	if !p.Wanted.KeepsUndeclared {
		return
	}
	p.pairTables()
	for _, table := range p.Live.Tables {
		table.Unmanaged = table.Unmanaged || p.tables[table.Name].To == nil
	}
	for _, enum := range p.Live.Enums {
		enum.UsedElsewhere = true
	}
}

func fullName(name catalog.Name) string { return name.Namespace + "." + name.Name }
