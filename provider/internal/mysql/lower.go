package mysql

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/lower"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

const (
	primaryName = "PRIMARY"
	fulltext    = "FULLTEXT"
	// prismaCollation is what Prisma gives a new table.
	prismaCollation = "utf8mb4_unicode_ci"
)

// lowering builds a catalog, and collects what the language allows but the server cannot hold.
type lowering struct {
	lower.Problems
}

// Lower returns the catalog that Prisma would make for the schema. Enums exist only in their columns.
func (Dialect) Lower(schema *psl.Schema) (*catalog.Database, error) {
	l, database := &lowering{}, &catalog.Database{RigidKeys: true}
	for _, model := range schema.Models {
		database.Tables = append(database.Tables, l.table(model))
	}
	for _, link := range schema.JoinTables {
		database.Tables = append(database.Tables, l.joinTable(link))
	}
	database.CommentedOut = schema.CommentedOut
	return database, l.Err("MySQL")
}

func (l *lowering) identifier(at psl.Position, name string) string {
	switch {
	case name == "" || strings.HasSuffix(name, " "):
		l.Problem(at, "the name %q is empty or ends with a space", name)
	case utf8.RuneCountInString(name) > nameLimit:
		l.Problem(at, "the name %q is longer than %d characters", name, nameLimit)
	case strings.ContainsRune(name, 0) || astral.MatchString(name):
		l.Problem(at, "the name %q holds a NUL or a character of four bytes", name)
	}
	return name
}

func (l *lowering) fragment(at psl.Position, sql string) string {
	if !whole(sql) {
		l.Problem(at, "%q is not a single SQL expression or type: check its quotes and brackets, and leave out comments and semicolons", sql)
	}
	return strings.TrimSpace(sql)
}

func (l *lowering) table(model *psl.Model) *catalog.Table {
	table := &catalog.Table{Name: catalog.Name{Name: l.identifier(model.Pos, model.Name)}, Details: mysqlTable{collation: prismaCollation}}
	for _, field := range model.Fields {
		if slices.ContainsFunc(table.Columns, func(c *catalog.Column) bool { return strings.EqualFold(c.Name, field.Name) }) {
			l.Problem(field.Pos, "two columns are named %q (case makes no difference)", field.Name)
		}
		// Prisma takes no notice of a JSON column's default.
		column := &catalog.Column{Name: l.identifier(field.Pos, field.Name), Type: l.columnType(field), Required: !field.Optional, AnyDefault: field.Type == psl.JSON}
		if field.Default != nil {
			l.setDefault(column, field)
		}
		table.Columns = append(table.Columns, column)
	}
	if model.PrimaryKey != nil {
		key := lowerIndex(table, primaryName, model.PrimaryKey)
		key.Primary = true
		table.Indexes = append(table.Indexes, key)
	}
	for _, index := range model.Indexes {
		table.Indexes = append(table.Indexes, lowerIndex(table, l.identifier(index.Pos, index.Name), index))
	}
	for _, key := range model.ForeignKeys {
		table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
			Name: l.identifier(key.Pos, key.Name), Columns: fieldNames(key.Fields),
			Target: catalog.Name{Name: key.Target.Name}, References: fieldNames(key.References),
			OnDelete: string(key.OnDelete), OnUpdate: string(key.OnUpdate),
		})
	}
	return table
}

func fieldNames(fields []*psl.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

func (l *lowering) columnType(field *psl.Field) catalog.Type {
	switch native := field.Native; {
	case field.Type == psl.Enumerated:
		for _, value := range field.Enum.Values {
			if strings.HasSuffix(value, " ") || strings.ContainsRune(value, 0) {
				l.Problem(field.Enum.Pos, "the enum value %q ends with a space or holds a NUL", value)
			}
		}
		return catalog.Type{Name: "ENUM", Enum: catalog.Name{Name: field.Enum.Name}}.WithValues(field.Enum.Values)
	case field.Type == psl.Unsupported:
		return parseType(l.fragment(field.Pos, field.RawType))
	case native == nil, native.Name == "TinyInt" && field.Type == psl.Boolean:
		return parseType(scalarTypes[field.Type])
	default:
		name, isUnsigned := strings.CutPrefix(native.Name, "Unsigned")
		return parseType(name + when(len(native.Args) > 0, "("+join(native.Args, strconv.Itoa)+")") + when(isUnsigned, unsigned))
	}
}

func lowerIndex(table *catalog.Table, name string, index *psl.Index) *catalog.Index {
	lowered := &catalog.Index{Name: name, Unique: index.Unique, Method: when(index.Fulltext, fulltext)}
	for _, key := range index.Keys {
		// The server forgets a length that covers the whole column.
		if size, _ := sizes(table.Column(key.Field.Name).Type); size == key.Length {
			key.Length = 0
		}
		lowered.Keys = append(lowered.Keys, catalog.Key{Column: key.Field.Name, Descending: key.Descending, Length: key.Length})
	}
	return lowered
}

// joinTable has a unique index where PostgreSQL's has a primary key.
func (l *lowering) joinTable(link *psl.JoinTable) *catalog.Table {
	table := &catalog.Table{Name: catalog.Name{Name: suffixed(link.Name, "")}, Details: mysqlTable{collation: prismaCollation}, Indexes: []*catalog.Index{
		{Name: suffixed(link.Name, "_AB_unique"), Unique: true, Keys: []catalog.Key{{Column: "A"}, {Column: "B"}}},
		{Name: suffixed(link.Name, "_B_index"), Keys: []catalog.Key{{Column: "B"}}},
	}}
	for i, model := range []*psl.Model{link.A, link.B} {
		name, id := "AB"[i:i+1], model.PrimaryKey.Keys[0].Field
		table.Columns = append(table.Columns, &catalog.Column{Name: name, Type: l.columnType(id), Required: true})
		table.Joins = append(table.Joins, catalog.Side{Model: link.Declared[i], Table: catalog.Name{Name: model.Name}})
		if link.ForeignKeys {
			table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
				Name: suffixed(link.Name, "_"+name+"_fkey"), Columns: []string{name},
				Target: catalog.Name{Name: model.Name}, References: []string{id.Name},
				OnDelete: string(psl.Cascade), OnUpdate: string(psl.Cascade),
			})
		}
	}
	return table
}
