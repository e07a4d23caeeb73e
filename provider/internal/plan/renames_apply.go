package plan

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// Each rename here adds a step, and changes the live catalog as that step will change the database.

func (p *Plan) renameTable(table *catalog.Table, name catalog.Name) {
	p.add(Step{Kind: RenameTable, Table: Pair[catalog.Table]{From: table}, Old: table.Name, New: name})
	for _, key := range p.keysTo(table.Name) {
		key.Target = name
	}
	for _, column := range table.Columns {
		if column.Sequence.Name != "" {
			column.Sequence.Namespace = name.Namespace
		}
	}
	table.Name = name
}

func (p *Plan) renameColumn(table *catalog.Table, column *catalog.Column, name string) {
	// The server lets an inherited column be renamed only in the parent table.
	if parent := InheritedFrom(table, column.Name); parent != nil && !parent.Unmanaged {
		p.renameColumn(parent, parent.Column(column.Name), name)
		return
	}
	p.add(Step{
		Kind: RenameColumn, Table: Pair[catalog.Table]{From: table}, Old: catalog.Name{Name: column.Name}, New: catalog.Name{Name: name},
	})
	p.renameColumnInCatalog(table, column, name)
}

// renameColumnInCatalog changes the name in the table's indexes, in the foreign keys on either side, and in the child tables.
func (p *Plan) renameColumnInCatalog(table *catalog.Table, column *catalog.Column, name string) {
	for _, child := range table.Children {
		if inherited := child.Column(column.Name); inherited != nil {
			p.renameColumnInCatalog(child, inherited, name)
		}
	}
	for _, index := range table.Indexes {
		replace(index.Included, column.Name, name)
		for i := range index.Keys {
			if index.Keys[i].Column == column.Name {
				index.Keys[i].Column = name
			}
		}
	}
	for _, key := range table.ForeignKeys {
		replace(key.Columns, column.Name, name)
	}
	for _, key := range p.keysTo(table.Name) {
		replace(key.References, column.Name, name)
	}
	column.Name = name
}

func (p *Plan) renameEnum(enum *catalog.Enum, name catalog.Name) {
	p.add(Step{Kind: RenameEnum, Old: enum.Name, New: name})
	for _, table := range p.Live.Tables {
		for _, column := range table.Columns {
			if column.Type.Enum == enum.Name {
				column.Type.Enum = name
			}
		}
	}
	enum.Name = name
}

func (p *Plan) renameEnumValue(enum *catalog.Enum, old, name string) {
	p.add(Step{Kind: RenameEnumValue, Enum: Pair[catalog.Enum]{From: enum}, Old: catalog.Name{Name: old}, New: catalog.Name{Name: name}})
	replace(enum.Values, old, name)
}

func (p *Plan) keysTo(target catalog.Name) []*catalog.ForeignKey {
	var keys []*catalog.ForeignKey
	for _, table := range p.Live.Tables {
		for _, key := range table.ForeignKeys {
			if key.Target == target {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

func replace(names []string, old, name string) {
	if i := slices.Index(names, old); i >= 0 {
		names[i] = name
	}
}

// renameSequences gives a renamed column's sequence the name that a new column's would have, unless someone chose its name.
func (p *Plan) renameSequences() {
	for _, table := range p.Live.Tables {
		for _, column := range table.Columns {
			renamed := table.Name.Name != table.OldName.Name || column.Name != column.OldName
			if !renamed || column.Sequence.Name != p.rules.SequenceName(table.OldName.Name, column.OldName) {
				continue
			}
			name := catalog.Name{Namespace: table.Name.Namespace, Name: p.rules.SequenceName(table.Name.Name, column.Name)}
			if _, taken := p.Live.OtherRelations[name]; !taken && name != column.Sequence {
				p.add(Step{Kind: RenameSequence, Old: column.Sequence, New: name})
				column.Sequence = name
			}
		}
	}
}
