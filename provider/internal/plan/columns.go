package plan

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"

func (p *Plan) diffColumns(table Pair[catalog.Table], replacedEnums map[catalog.Name]bool) {
	for _, from := range table.From.Columns {
		if table.To.Column(from.Name) == nil && !from.Generated && !p.keptByParent(table.From, from.Name) {
			p.removeColumn(table, from)
		}
	}
	for _, to := range table.To.Columns {
		from := table.From.Column(to.Name)
		if from == nil {
			p.add(Step{Kind: AddColumn, Table: table, Column: Pair[catalog.Column]{To: to}})
			continue
		}
		to = p.withKeptValues(table.From, from, to)
		conversion := p.rules.Convert(from.Type, to.Type)
		if conversion == Unchanged && replacedEnums[to.Type.Enum] || conversion < Cast && from.NewCollation != "" {
			conversion = Cast
		}
		to = p.withHandMade(from, to, conversion)
		redefined := conversion != Unchanged || from.Required != to.Required || from.Autoincrement != to.Autoincrement
		p.redefined[from] = redefined
		if redefined || from.Default != to.Default || from.OnUpdate != to.OnUpdate {
			p.conversions[from] = conversion
			p.add(Step{Kind: AlterColumn, Table: table, Column: Pair[catalog.Column]{From: from, To: to}, Conversion: conversion})
		}
	}
}

func (p *Plan) removeColumn(table Pair[catalog.Table], column *catalog.Column) {
	if !p.options.KeepRemoved {
		p.add(Step{Kind: DropColumn, Table: table, Column: Pair[catalog.Column]{From: column}})
		return
	}
	p.Kept = append(p.Kept, "column "+p.Wanted.Label(table.From.Name)+"."+column.Name)
	// A kept column becomes optional, since the application no longer writes it. An identity column fills itself and stays required.
	if column.Required && !column.Identity {
		optional := *column
		optional.Required = false
		p.add(Step{Kind: AlterColumn, Table: table, Column: Pair[catalog.Column]{From: column, To: &optional}})
	}
}

// withHandMade returns a copy of the wanted column that keeps the live column's attributes wherever the schema cannot express them.
func (p *Plan) withHandMade(from, wanted *catalog.Column, conversion Conversion) *catalog.Column {
	to := *wanted
	if conversion == Remake {
		return &to
	}
	narrows := p.rules.Convert(to.Type, from.Type) == Widening
	identityStays := from.Identity && !to.Filled() && to.Required && (conversion <= Widening || narrows)
	if from.Generated || to.AnyDefault || identityStays {
		to.Default, to.Autoincrement = from.Default, from.Autoincrement
	}
	if to.Type.List && from.Type.List && !p.Wanted.RequiredLists {
		to.Required = from.Required
	}
	return &to
}
