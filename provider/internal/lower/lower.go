// Package lower turns a Prisma schema into the catalog that Prisma would make for it.
//
// [Tables] walks the models and the many-to-many relations, and builds what is the same on every database. A dialect
// gives it the server's [Conventions], and a [Dialect] that checks the names and fills in types, defaults and index options.
// Nothing after this package needs it: a push takes a catalog from any source.
package lower

import (
	"cmp"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Conventions say how a server stores names, and how Prisma lays out a join table on it.
type Conventions struct {
	// Home is the namespace of an object that names none. It is empty where the server has no namespaces.
	Home string
	// NameBytes is the length to which Prisma truncates the names that it makes up for a join table.
	NameBytes int
	// TruncatesNames says that the server truncates every longer name to NameBytes, rather than rejecting it.
	TruncatesNames bool
	// JoinPrimaryKey says that a join table's two columns are its primary key. Otherwise they get a unique index.
	JoinPrimaryKey bool
}

// Name is a name from the schema as the server stores it.
func (c Conventions) Name(name string) string {
	if c.TruncatesNames {
		return sqltext.Truncate(name, c.NameBytes)
	}
	return name
}

// Qualified is the name of a table or an enum as the server stores it.
func (c Conventions) Qualified(namespace, name string) catalog.Name {
	return catalog.Name{Namespace: c.Name(cmp.Or(namespace, c.Home)), Name: c.Name(name)}
}

// Dialect is the part of lowering that differs between databases. Its methods note what the server cannot hold in its own [Problems].
type Dialect interface {
	// CheckName is given the name of every table, column, foreign key and index other than a primary key.
	CheckName(at psl.Position, name string)
	// Type is the type of a field's column.
	Type(*psl.Field) catalog.Type
	// Table completes a table that so far has only its name.
	Table(at psl.Position, table *catalog.Table)
	// Column gives a column its default. The table has the columns that come before it.
	Column(table *catalog.Table, column *catalog.Column, field *psl.Field)
	// Index gives an index or a primary key its method, its predicate and the options of its keys.
	Index(table *catalog.Table, index *catalog.Index, declared *psl.Index)
}

// Tables lowers the schema's models in their order, and then its join tables.
func Tables(schema *psl.Schema, conventions Conventions, dialect Dialect) []*catalog.Table {
	l := lowerer{conventions, dialect}
	var tables []*catalog.Table
	for _, model := range schema.Models {
		tables = append(tables, l.model(model))
	}
	for _, join := range schema.JoinTables {
		tables = append(tables, l.joinTable(join))
	}
	return tables
}

type lowerer struct {
	Conventions
	dialect Dialect
}

func (l lowerer) checkedName(at psl.Position, name string) string {
	l.dialect.CheckName(at, name)
	return l.Name(name)
}

func (l lowerer) columnName(field *psl.Field) string { return l.Name(field.Name) }

func (l lowerer) newTable(at psl.Position, namespace, name string) *catalog.Table {
	table := &catalog.Table{Name: l.Qualified(namespace, l.checkedName(at, name))}
	l.dialect.Table(at, table)
	return table
}

func (l lowerer) model(model *psl.Model) *catalog.Table {
	table := l.newTable(model.Pos, model.Namespace, model.Name)
	for _, field := range model.Fields {
		// Prisma never makes a list's column NOT NULL.
		column := &catalog.Column{
			Name: l.checkedName(field.Pos, field.Name), Type: l.dialect.Type(field), Required: !field.Optional && !field.List,
		}
		l.dialect.Column(table, column, field)
		table.Columns = append(table.Columns, column)
	}
	if key := model.PrimaryKey; key != nil {
		l.addIndex(table, &catalog.Index{Name: l.Name(key.Name), Primary: true, Unique: true}, key)
	}
	for _, index := range model.Indexes {
		l.addIndex(table, &catalog.Index{Name: l.checkedName(index.Pos, index.Name), Unique: index.Unique}, index)
	}
	for _, key := range model.ForeignKeys {
		table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
			Name: l.checkedName(key.Pos, key.Name), Columns: sqltext.Each(key.Fields, l.columnName),
			Target: l.Qualified(key.Target.Namespace, key.Target.Name), References: sqltext.Each(key.References, l.columnName),
			OnDelete: string(key.OnDelete), OnUpdate: string(key.OnUpdate),
		})
	}
	return table
}

func (l lowerer) addIndex(table *catalog.Table, index *catalog.Index, declared *psl.Index) {
	for _, key := range declared.Keys {
		index.Keys = append(index.Keys, catalog.Key{Column: l.columnName(key.Field), Descending: key.Descending})
	}
	l.dialect.Index(table, index, declared)
	table.Indexes = append(table.Indexes, index)
}

// joinTable is the table of an implicit many-to-many relation. Its columns A and B point to the two models' ids.
func (l lowerer) joinTable(join *psl.JoinTable) *catalog.Table {
	named := func(suffix string) string { return sqltext.WithSuffix(join.Name, suffix, l.NameBytes) }
	table := l.newTable(join.Pos, join.Namespace, named(""))
	pair := &catalog.Index{Name: named("_AB_unique"), Unique: true, Keys: []catalog.Key{{Column: "A"}, {Column: "B"}}}
	if l.JoinPrimaryKey {
		pair.Name, pair.Primary = named("_AB_pkey"), true
	}
	table.Indexes = []*catalog.Index{pair, {Name: named("_B_index"), Keys: []catalog.Key{{Column: "B"}}}}
	for i, model := range []*psl.Model{join.A, join.B} {
		column, id, target := "AB"[i:i+1], model.PrimaryKey.Keys[0].Field, l.Qualified(model.Namespace, model.Name)
		table.Columns = append(table.Columns, &catalog.Column{Name: column, Type: l.dialect.Type(id), Required: true})
		table.JoinSides = append(table.JoinSides, catalog.JoinSide{Model: join.Declared[i], Table: target})
		if join.ForeignKeys {
			table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
				Name: named("_" + column + "_fkey"), Columns: []string{column}, Target: target, References: []string{l.columnName(id)},
				OnDelete: string(psl.Cascade), OnUpdate: string(psl.Cascade),
			})
		}
	}
	return table
}

// Predicate writes the object form of a partial index's `where` as Prisma does. literal spells a value of the field's type.
func Predicate(conditions []psl.Condition, literal func(field *psl.Field, value string) string) string {
	return strings.Join(sqltext.Each(conditions, func(c psl.Condition) string {
		column := sqltext.Quote(`"`, c.Field.Name)
		if c.Value == nil {
			return column + " IS " + sqltext.If(c.Not, "NOT ") + "NULL"
		}
		return column + " " + sqltext.If(c.Not, "!") + "= " + literal(c.Field, *c.Value)
	}), " AND ")
}
