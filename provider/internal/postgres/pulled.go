package postgres

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// A live object matches a declared one if `prisma db pull` would write it as the schema has it. This file says what a pull
// writes for each kind of object. Where the schema agrees, the wanted object takes the live one's form, so that other changes
// keep that form.

func adoptPulled(p *plan.Plan) {
	partitions := map[catalog.Name]bool{}
	for _, table := range p.Live.Tables {
		partitions[table.Name] = tableDetails(table).partitioned && table.Unmanaged
	}
	for _, table := range p.SharedTables() {
		for _, to := range table.To.Columns {
			if from := table.From.Column(to.Name); from != nil {
				adoptColumn(from, to)
			}
		}
		for _, to := range table.To.Indexes {
			for _, from := range table.From.Indexes {
				if (from.Primary || plan.SameName(table.From, from, to)) && isPulledIndex(from, to) {
					adoptIndex(table, from, to)
					break
				}
			}
		}
		table.To.ForeignKeys = withoutPartitionKeys(table, partitions)
	}
}

func adoptColumn(from, to *catalog.Column) {
	if slices.Contains(columnDetails(from).pulledTypes, to.Type) {
		to.Type = from.Type
	}
	// A pull takes a domain's NOT NULL for the column's own.
	if columnDetails(from).domainRequired && to.Required && to.Type == from.Type {
		to.Required = from.Required
	}
	if from.Autoincrement && columnDetails(to).serial && to.Type == from.Type {
		to.Autoincrement = true
	}
	if isPulledDefault(from, to) {
		from.Default = to.Default
	}
}

// adoptIndex keeps an operator class only while its column stays in the family of types that the class is for.
func adoptIndex(table plan.Pair[catalog.Table], from, to *catalog.Index) {
	keys := slices.Clone(from.Keys)
	for i, key := range keys {
		if key.DefaultClass || familyOf(table.From.Column(key.Column).Type) != familyOf(table.To.Column(key.Column).Type) {
			keys[i].Class, keys[i].DefaultClass = to.Keys[i].Class, false
		}
	}
	to.Keys, to.Method = keys, from.Method
}

// liveTypeName is a column's type in pg_type. For a domain it is the domain's base.
type liveTypeName struct {
	// name is the array type's own for an array, and element is then that of its elements.
	name, element string
	// domain is the name of the column's domain, if it has one.
	domain string
}

// pulledTypes lists the other types that a pull may write for a column. A pull writes a type that the schema language lacks by
// its bare name in pg_type, with no size, no quotes and no schema.
func pulledTypes(live catalog.Type, names liveTypeName) []catalog.Type {
	var types []catalog.Type
	element := names.element
	if element == "char" {
		element = "bpchar"
	}
	known, builtin := byInternal[element]
	switch {
	case live.IsEnum(), live.Raw && !builtin, live.List && !strings.HasPrefix(names.name, "_"):
		types = append(types, catalog.Type{Name: names.name, Raw: true, List: live.List})
	case live.Raw, live.List && (names.domain != "" || strings.Contains(live.Size, "-")):
		// A pull writes these types without their size.
		types = append(types, catalog.Type{Name: known.sql, List: live.List})
	}
	if names.domain != "" {
		types = append(types, catalog.Type{Name: names.domain, Raw: true, List: live.List})
	}
	return types
}

// isPulledDefault reports whether the wanted default is what a pull makes of the live one. A pull writes a constant
// without its casts and collation, and an enum value that it has no name for as a bare dbgenerated.
func isPulledDefault(from, to *catalog.Column) bool {
	if from.Default == "" || to.Default == "" || from.Default == to.Default {
		return false
	}
	live, constant := constants(from.Default, from.Type.List)
	switch {
	case !constant:
		return false
	case !to.Constant:
		return from.Type.IsEnum() && slices.Equal(live, []string{to.Default})
	}
	wanted, constant := constants(to.Default, from.Type.List)
	return constant && slices.Equal(live, wanted)
}

// isPulledIndex reports whether the wanted index is what a pull makes of the live one. A pull lists INCLUDE columns
// as keys, takes an access method that it does not know for a B-tree, and writes neither the operator classes of a
// B-tree or hash index nor the order of a primary key.
func isPulledIndex(from, to *catalog.Index) bool {
	if from.Primary != to.Primary || from.Unique != to.Unique || from.Exclusion {
		return false
	}
	method, keys := from.Method, slices.Clone(from.Keys)
	if from.UnknownMethod {
		method = ""
	}
	for i, key := range keys {
		if key.DefaultClass || method == "" || method == "hash" {
			keys[i].Class = ""
		}
		keys[i].DefaultClass, keys[i].Descending = false, key.Descending && !from.Primary
	}
	for _, column := range from.Included {
		keys = append(keys, catalog.Key{Column: column})
	}
	return method == to.Method && slices.Equal(keys, to.Keys)
}

// withoutPartitionKeys leaves out the copies of a foreign key that the server makes for each partition of its
// target. A pull writes those whose partition has partitions of its own.
func withoutPartitionKeys(table plan.Pair[catalog.Table], partitions map[catalog.Name]bool) []*catalog.ForeignKey {
	return slices.DeleteFunc(table.To.ForeignKeys, func(to *catalog.ForeignKey) bool {
		onColumns := func(from *catalog.ForeignKey) bool { return slices.Equal(from.Columns, to.Columns) }
		declared := func(from *catalog.ForeignKey) bool { return onColumns(from) && from.Target == to.Target }
		return partitions[to.Target] && slices.ContainsFunc(table.From.ForeignKeys, onColumns) &&
			!slices.ContainsFunc(table.From.ForeignKeys, declared)
	})
}
