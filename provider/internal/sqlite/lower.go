package sqlite

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/lower"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// lowering builds a catalog, and collects what the language allows but SQLite cannot hold.
type lowering struct {
	lower.Problems
	// names are those of tables and indexes, which share one set.
	names map[string]psl.Position
}

// Lower returns the catalog that Prisma would make for the schema.
func (Dialect) Lower(schema *psl.Schema) (*catalog.Database, error) {
	l := &lowering{names: map[string]psl.Position{}}
	database := &catalog.Database{Home: namespace, Namespaces: []string{namespace}, PartialIndexes: schema.PartialIndexes}
	for _, enum := range schema.Enums {
		database.Enums = append(database.Enums, &catalog.Enum{Name: place(enum.Name), Values: slices.Clone(enum.Values)})
	}
	for _, model := range schema.Models {
		database.Tables = append(database.Tables, l.table(model))
	}
	for _, join := range schema.JoinTables {
		database.Tables = append(database.Tables, l.joinTable(join))
	}
	database.CommentedOut = schema.CommentedOut
	return database, l.Err("SQLite")
}

func (l *lowering) text(at psl.Position, text string) string {
	if strings.ContainsRune(text, 0) {
		l.Problem(at, "%q holds a NUL character", text)
	}
	return text
}

func (l *lowering) claim(names map[string]psl.Position, at psl.Position, name string) string {
	if other, taken := names[fold(name)]; taken {
		l.Problem(at, "the name %q is also used at %s:%d (SQLite ignores case in names)", name, other.File, other.Line)
	}
	names[fold(name)] = at
	return l.text(at, name)
}

// fragment checks that the schema's own SQL cannot reach beyond its place in a statement.
func (l *lowering) fragment(at psl.Position, sql string) string {
	list, err := scan("(" + l.text(at, sql) + "\n)")
	if last := len(list) - 1; err != nil || find(list, ";") >= 0 || list[last].end != len(sql)+3 || closing(append(list, list[last]), 0) != last {
		l.Problem(at, "%q is not one piece of SQL: check its quotes, parentheses and semicolons", sql)
	}
	return span(sql, tokens(sql))
}

func (l *lowering) table(model *psl.Model) *catalog.Table {
	table, names := &catalog.Table{Name: place(l.claim(l.names, model.Pos, model.Name))}, map[string]psl.Position{}
	if strings.HasPrefix(fold(model.Name), "SQLITE_") {
		l.Problem(model.Pos, "names that start with sqlite_ are reserved: give the table another with @@map")
	}
	for _, field := range model.Fields {
		column := &catalog.Column{Name: l.claim(names, field.Pos, field.Name), Type: l.columnType(field), Required: !field.Optional}
		if field.Default != nil {
			l.setDefault(column, field)
		}
		table.Columns = append(table.Columns, column)
	}
	if key := model.PrimaryKey; key != nil {
		table.Indexes = append(table.Indexes, &catalog.Index{Name: primaryName(model.Name), Primary: true, Unique: true, Keys: keys(key)})
	}
	for _, index := range model.Indexes {
		// Introspection maps a UNIQUE constraint to sqlite_autoindex_…, a name that no one may create.
		name := l.claim(l.names, index.Pos, strings.TrimPrefix(index.Name, "sqlite_"))
		table.Indexes = append(table.Indexes, &catalog.Index{Name: name, Unique: index.Unique, Keys: keys(index), Where: l.predicate(index)})
	}
	fieldName := func(field *psl.Field) string { return field.Name }
	for _, key := range model.ForeignKeys {
		table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
			Name: key.Name, Columns: each(key.Fields, fieldName), Target: place(key.Target.Name), References: each(key.References, fieldName),
			OnDelete: string(key.OnDelete), OnUpdate: string(key.OnUpdate),
		})
	}
	return table
}

func keys(index *psl.Index) []catalog.Key {
	lowered := make([]catalog.Key, len(index.Keys))
	for i, key := range index.Keys {
		lowered[i] = catalog.Key{Column: key.Field.Name, Descending: key.Descending}
	}
	return lowered
}

func (l *lowering) columnType(field *psl.Field) catalog.Type {
	switch field.Type {
	case psl.Enumerated:
		return catalog.Type{Name: typeText, Enum: place(field.Enum.Name)}
	case psl.Unsupported:
		return catalog.Type{Name: l.fragment(field.Pos, field.RawType), Raw: true}
	}
	return catalog.Type{Name: scalarTypes[field.Type]}
}

func (l *lowering) joinTable(join *psl.JoinTable) *catalog.Table {
	table := &catalog.Table{Name: place(l.claim(l.names, join.Pos, join.Name)), Indexes: []*catalog.Index{
		{Name: join.Name + "_AB_unique", Unique: true, Keys: []catalog.Key{{Column: "A"}, {Column: "B"}}},
		{Name: join.Name + "_B_index", Keys: []catalog.Key{{Column: "B"}}},
	}}
	for i, model := range []*psl.Model{join.A, join.B} {
		name, id := "AB"[i:i+1], model.PrimaryKey.Keys[0].Field
		table.Columns = append(table.Columns, &catalog.Column{Name: name, Type: l.columnType(id), Required: true})
		table.Joins = append(table.Joins, catalog.Side{Model: join.Declared[i], Table: place(model.Name)})
		if join.ForeignKeys {
			table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
				Name: join.Name + "_" + name + "_fkey", Columns: []string{name}, Target: place(model.Name), References: []string{id.Name},
				OnDelete: string(psl.Cascade), OnUpdate: string(psl.Cascade),
			})
		}
	}
	return table
}
