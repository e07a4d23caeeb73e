package postgres

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/lower"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// lowering is PostgreSQL's lower.Dialect.
type lowering struct {
	Dialect
	lower.Problems
	conventions lower.Conventions
	// declared has the place of each table and enum. The two kinds share one set of names in a namespace.
	declared map[catalog.Name]psl.Position
}

// Lower returns the catalog that Prisma would make for the schema.
func (d Dialect) Lower(schema *psl.Schema) (*catalog.Database, error) {
	conventions := lower.Conventions{Home: d.home(), NameBytes: nameLimit, TruncatesNames: true, JoinPrimaryKey: true}
	l := &lowering{Dialect: d, conventions: conventions, declared: map[catalog.Name]psl.Position{}}
	database := &catalog.Database{
		Home: d.home(), Namespaces: []string{conventions.Name(d.home())},
		PartialIndexes: schema.PartialIndexes, CommentedOut: schema.CommentedOut,
	}
	if len(schema.Namespaces) > 0 {
		database.Namespaces = sqltext.Each(schema.Namespaces, conventions.Name)
	}
	for _, extension := range schema.Extensions {
		database.Extensions = append(database.Extensions, new(catalog.Extension(extension)))
	}
	for _, enum := range schema.Enums {
		database.Enums = append(database.Enums, l.enum(enum))
	}
	database.Tables = lower.Tables(schema, conventions, l)
	return database, l.Err("PostgreSQL")
}

func (l *lowering) enum(enum *psl.Enum) *catalog.Enum {
	for _, value := range enum.Values {
		if l.CheckText(enum.Pos, value); len(value) > nameLimit {
			l.Problem(enum.Pos, "the enum value %q is longer than PostgreSQL's %d bytes", value, nameLimit)
		}
	}
	name := l.conventions.Qualified(enum.Namespace, enum.Name)
	l.CheckName(enum.Pos, enum.Name)
	l.declare(enum.Pos, name)
	return &catalog.Enum{Name: name, Values: slices.Clone(enum.Values)}
}

func (l *lowering) declare(at psl.Position, name catalog.Name) {
	if other, taken := l.declared[name]; taken {
		l.Problem(at, "the name %q is also used at %s:%d (names end after %d bytes)", name.Name, other.File, other.Line, nameLimit)
	}
	l.declared[name] = at
}

func (l *lowering) CheckName(at psl.Position, name string) {
	if l.CheckText(at, name) == "" {
		l.Problem(at, "a name is empty")
	}
}

func (l *lowering) Type(field *psl.Field) catalog.Type {
	t := scalarTypes[field.Type]
	switch {
	case field.Type == psl.Enumerated:
		t.Enum = l.conventions.Qualified(field.Enum.Namespace, field.Enum.Name)
	case field.Type == psl.Unsupported:
		t.Name, t.Raw = l.fragment(field.Pos, field.RawType), true
	case field.Native != nil:
		t.Name, t.Size = byNative[field.Native.Name].sql, strings.Join(sqltext.Each(field.Native.Args, strconv.Itoa), ",")
	}
	t.List = field.List
	return t
}

func (l *lowering) Table(at psl.Position, table *catalog.Table) { l.declare(at, table.Name) }

func (l *lowering) Column(table *catalog.Table, column *catalog.Column, field *psl.Field) {
	if field.Default != nil {
		l.setDefault(column, field)
	}
	if table.Column(column.Name) != nil {
		l.Problem(field.Pos, "two columns are named %q (names end after %d bytes)", column.Name, nameLimit)
	}
}

func (l *lowering) Index(_ *catalog.Table, index *catalog.Index, declared *psl.Index) {
	if index.Primary {
		l.CheckName(declared.Pos, declared.Name)
	}
	if method := strings.ToLower(declared.Method); method != "btree" {
		index.Method = method
	}
	index.Where = cmp.Or(lower.Predicate(declared.Conditions, l.constant), l.fragment(declared.Pos, declared.Where))
	for i, key := range declared.Keys {
		index.Keys[i].Class = l.fragment(declared.Pos, key.OperatorClass)
	}
}
