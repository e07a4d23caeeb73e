package postgres

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/lower"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// lowering builds a catalog, and collects what the language allows but the server cannot hold.
type lowering struct {
	Dialect
	lower.Problems
	// names are those of tables and enums, which share one set in a namespace.
	names map[catalog.Name]psl.Position
}

// Lower returns the catalog that Prisma would make for the schema.
func (d Dialect) Lower(schema *psl.Schema) (*catalog.Database, error) {
	l := &lowering{Dialect: d, names: map[catalog.Name]psl.Position{}}
	database := &catalog.Database{Home: d.home(), Namespaces: []string{clip(d.home(), nameLimit)}, PartialIndexes: schema.PartialIndexes}
	if len(schema.Namespaces) > 0 {
		database.Namespaces = nil
		for _, namespace := range schema.Namespaces {
			database.Namespaces = append(database.Namespaces, clip(namespace, nameLimit))
		}
	}
	for _, extension := range schema.Extensions {
		database.Extensions = append(database.Extensions, new(catalog.Extension(extension)))
	}
	for _, enum := range schema.Enums {
		for _, value := range enum.Values {
			if l.text(enum.Pos, value); len(value) > nameLimit {
				l.Problem(enum.Pos, "the enum value %q is longer than PostgreSQL's %d bytes", value, nameLimit)
			}
		}
		database.Enums = append(database.Enums, &catalog.Enum{Name: l.claim(enum.Pos, enum.Namespace, enum.Name), Values: append([]string(nil), enum.Values...)})
	}
	for _, model := range schema.Models {
		database.Tables = append(database.Tables, l.table(model))
	}
	for _, join := range schema.JoinTables {
		database.Tables = append(database.Tables, l.joinTable(join))
	}
	database.CommentedOut = schema.CommentedOut
	return database, l.Err("PostgreSQL")
}

func (l *lowering) text(at psl.Position, text string) {
	if strings.ContainsRune(text, 0) {
		l.Problem(at, "%q holds a NUL character", text)
	}
}

func (l *lowering) identifier(at psl.Position, name string) string {
	if l.text(at, name); name == "" {
		l.Problem(at, "a name is empty")
	}
	return clip(name, nameLimit)
}

func (l *lowering) place(namespace, name string) catalog.Name {
	return catalog.Name{Namespace: clip(cmp.Or(namespace, l.home()), nameLimit), Name: clip(name, nameLimit)}
}

func (l *lowering) claim(at psl.Position, namespace, name string) catalog.Name {
	place := l.place(namespace, l.identifier(at, name))
	if other, taken := l.names[place]; taken {
		l.Problem(at, "the name %q is also used at %s:%d (names end after %d bytes)", place.Name, other.File, other.Line, nameLimit)
	}
	l.names[place] = at
	return place
}

func (l *lowering) table(model *psl.Model) *catalog.Table {
	table := &catalog.Table{Name: l.claim(model.Pos, model.Namespace, model.Name)}
	for _, field := range model.Fields {
		column := l.column(field)
		if table.Column(column.Name) != nil {
			l.Problem(field.Pos, "two columns are named %q (names end after %d bytes)", column.Name, nameLimit)
		}
		table.Columns = append(table.Columns, column)
	}
	if model.PrimaryKey != nil {
		key := l.index(model.PrimaryKey)
		key.Primary, key.Unique = true, true
		table.Indexes = append(table.Indexes, key)
	}
	for _, index := range model.Indexes {
		table.Indexes = append(table.Indexes, l.index(index))
	}
	for _, key := range model.ForeignKeys {
		table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
			Name: l.identifier(key.Pos, key.Name), Columns: columnNames(key.Fields),
			Target: l.place(key.Target.Namespace, key.Target.Name), References: columnNames(key.References),
			OnDelete: string(key.OnDelete), OnUpdate: string(key.OnUpdate),
		})
	}
	return table
}

func columnNames(fields []*psl.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = clip(field.Name, nameLimit)
	}
	return names
}

func (l *lowering) column(field *psl.Field) *catalog.Column {
	column := &catalog.Column{Name: l.identifier(field.Pos, field.Name), Type: l.columnType(field), Required: !field.Optional && !field.List}
	if field.Default != nil {
		l.setDefault(column, field)
	}
	return column
}

func (l *lowering) columnType(field *psl.Field) catalog.Type {
	t := scalarTypes[field.Type]
	switch {
	case field.Type == psl.Enumerated:
		t.Enum = l.place(field.Enum.Namespace, field.Enum.Name)
	case field.Type == psl.Unsupported:
		t.Name, t.Raw = l.fragment(field.Pos, field.RawType), true
	case field.Native != nil:
		t.Name, t.Size = byNative[field.Native.Name].sql, strings.ReplaceAll(join(field.Native.Args, strconv.Itoa), " ", "")
	}
	t.List = field.List
	return t
}

func (l *lowering) index(index *psl.Index) *catalog.Index {
	lowered := &catalog.Index{Name: l.identifier(index.Pos, index.Name), Unique: index.Unique, Where: l.predicate(index)}
	if method := strings.ToLower(index.Method); method != "btree" {
		lowered.Method = method
	}
	for _, key := range index.Keys {
		lowered.Keys = append(lowered.Keys, catalog.Key{
			Column: clip(key.Field.Name, nameLimit), Descending: key.Descending, Class: l.fragment(index.Pos, key.OperatorClass),
		})
	}
	return lowered
}

func (l *lowering) joinTable(join *psl.JoinTable) *catalog.Table {
	table := &catalog.Table{Name: l.claim(join.Pos, join.Namespace, join.Name), Indexes: []*catalog.Index{
		{Name: suffixed(join.Name, "_AB_pkey"), Primary: true, Unique: true, Keys: []catalog.Key{{Column: "A"}, {Column: "B"}}},
		{Name: suffixed(join.Name, "_B_index"), Keys: []catalog.Key{{Column: "B"}}},
	}}
	for i, model := range []*psl.Model{join.A, join.B} {
		name, id := "AB"[i:i+1], model.PrimaryKey.Keys[0].Field
		table.Columns = append(table.Columns, &catalog.Column{Name: name, Type: l.columnType(id), Required: true})
		table.Joins = append(table.Joins, catalog.Side{Model: join.Declared[i], Table: l.place(model.Namespace, model.Name)})
		if join.ForeignKeys {
			table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
				Name: suffixed(join.Name, "_"+name+"_fkey"), Columns: []string{name},
				Target: l.place(model.Namespace, model.Name), References: columnNames([]*psl.Field{id}),
				OnDelete: string(psl.Cascade), OnUpdate: string(psl.Cascade),
			})
		}
	}
	return table
}
