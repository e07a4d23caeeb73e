package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

var (
	otherKinds   = map[string]string{"v": "view", "m": "materialized view", "f": "foreign table", "S": "sequence", "c": "composite type"}
	actions      = map[string]string{"a": "NO ACTION", "r": "RESTRICT", "c": "CASCADE", "n": "SET NULL", "d": "SET DEFAULT"}
	storages     = map[string]string{"p": "PLAIN", "e": "EXTERNAL", "m": "MAIN", "x": "EXTENDED"}
	compressions = map[string]string{"p": "pglz", "l": "lz4"}
	methods      = []string{"btree", "hash", "gist", "gin", "spgist", "brin"}

	typeSize    = regexp.MustCompile(`\(([-\d,]+)\)`)
	nextValue   = regexp.MustCompile(`^nextval\(\(?'(?:[^']|'')+'::(?:text\)::)?regclass\)$`)
	nullDefault = regexp.MustCompile(`^NULL(::[^']+)?$`)

	errChanging = failure.New(failure.Transient, "", "the database's structure changed while it was being read")
)

// inspection assembles a catalog from rows.
type inspection struct {
	*catalog.Database
	wanted map[catalog.Name]bool
	tables map[string]*catalog.Table
}

// Inspect reads the managed namespaces in one round trip, however many tables they have.
func (d Dialect) Inspect(ctx context.Context, db session.Session, wanted *catalog.Database) (*catalog.Database, error) {
	in := inspection{
		Database: &catalog.Database{Home: d.home(), Others: map[catalog.Name]string{}},
		wanted:   map[catalog.Name]bool{}, tables: map[string]*catalog.Table{},
	}
	for _, table := range wanted.Tables {
		in.wanted[table.Name] = true
	}
	namespaces := join(wanted.Namespaces, literal)
	queries := []string{
		fmt.Sprintf(namespacesQuery, namespaces), extensionsQuery, fmt.Sprintf(relationsQuery, namespaces), fmt.Sprintf(enumsQuery, namespaces),
		fmt.Sprintf(columnsQuery, namespaces), fmt.Sprintf(sequencesQuery, namespaces), fmt.Sprintf(indexesQuery, namespaces), fmt.Sprintf(foreignKeysQuery, namespaces),
		fmt.Sprintf(inheritanceQuery, namespaces), narrowSequencesQuery, scaffoldingQuery,
	}
	readers := []func([]string) error{in.namespace, in.extension, in.relation, in.enum, in.column, in.sequence, in.indexKey, in.foreignKeyColumn, in.inheritance, in.narrowSequence, in.scaffolding}
	results, err := db.Query(ctx, queries...)
	if err != nil {
		return nil, err
	}
	for i, rows := range results {
		for _, row := range rows {
			if err := readers[i](row); err != nil {
				return nil, err
			}
		}
	}
	return in.Database, nil
}

func yes(text string) bool { return text == "true" }

func (in inspection) namespace(row []string) error {
	in.Namespaces = append(in.Namespaces, row[0])
	return nil
}

func (in inspection) extension(row []string) error {
	in.Extensions = append(in.Extensions, &catalog.Extension{Name: row[0], Namespace: row[1], Version: row[2]})
	return nil
}

func (in inspection) relation(row []string) error {
	id, name, kind, foreign, inherits := row[0], catalog.Name{Namespace: row[1], Name: row[2]}, row[3], yes(row[4]), yes(row[5])
	if what, other := otherKinds[kind]; other {
		in.Others[name] = what
		return nil
	}
	in.tables[id] = &catalog.Table{Name: name, Foreign: foreign || inherits && !in.wanted[name], Owner: row[6], Veiled: yes(row[7]), Partitioned: kind == "p"}
	in.Tables = append(in.Tables, in.tables[id])
	return nil
}

func (in inspection) inheritance(row []string) error {
	if child, parent := in.tables[row[0]], in.tables[row[1]]; child != nil && parent != nil {
		child.Parents, parent.Children = append(child.Parents, parent), append(parent.Children, child)
	}
	return nil
}

func (in inspection) enum(row []string) error {
	enum := &catalog.Enum{Name: catalog.Name{Namespace: row[0], Name: row[1]}, Pinned: yes(row[3])}
	in.Enums = append(in.Enums, enum)
	return json.Unmarshal([]byte(row[2]), &enum.Values)
}

func (in inspection) column(row []string) error {
	table := in.tables[row[0]]
	if table == nil {
		return errChanging
	}
	column := &catalog.Column{
		Name: row[1], Required: yes(row[2]), Default: row[3], Identity: yes(row[4]), Generated: yes(row[5]),
		Type: liveType(catalog.Name{Namespace: row[6], Name: row[7]}, yes(row[8]), row[10]), Domain: row[11], Collation: row[12],
	}
	column.Type.List, column.DomainRequired = yes(row[9]), yes(row[15])
	column.Pulled = pulledTypes(column.Type, liveTypeName{name: row[13], element: row[7], domain: row[14]})
	if storage := storages[row[16]]; storage != "" {
		column.Storage = append(column.Storage, "SET STORAGE "+storage)
	}
	if compression := compressions[row[17]]; compression != "" {
		column.Storage = append(column.Storage, "SET COMPRESSION "+compression)
	}
	if nullDefault.MatchString(column.Default) {
		column.Default = ""
	}
	column.Autoincrement = column.Identity || nextValue.MatchString(column.Default)
	column.Constant = constantDefault.MatchString(column.Default)
	table.Columns = append(table.Columns, column)
	return nil
}

func liveType(name catalog.Name, enum bool, spelling string) catalog.Type {
	if enum {
		return catalog.Type{Enum: name}
	}
	size := typeSize.FindStringSubmatch(spelling)
	known, found := byInternal[name.Name]
	// Without a size, bpchar and bit are unbounded, which CHAR and BIT cannot say.
	if !found || name.Namespace != "pg_catalog" && name.Name != "citext" || size == nil && known.impliedSize == "1" {
		return catalog.Type{Name: spelling, Raw: true}
	}
	if size == nil {
		return catalog.Type{Name: known.sql}
	}
	return catalog.Type{Name: known.sql, Size: size[1]}
}

func (in inspection) sequence(row []string) error {
	if table := in.tables[row[0]]; table != nil {
		if column := table.Column(row[1]); column != nil {
			column.Sequence, column.SequenceShared = catalog.Name{Namespace: row[2], Name: row[3]}, yes(row[4])
		}
	}
	return nil
}

func (in inspection) narrowSequence(row []string) error {
	if table := in.tables[row[0]]; table != nil {
		if column := table.Column(row[1]); column != nil {
			column.NarrowSequence = catalog.Name{Namespace: row[2], Name: row[3]}
		}
	}
	return nil
}

func (in inspection) scaffolding(row []string) error {
	if table := in.tables[row[0]]; table != nil {
		table.Scaffolding = append(table.Scaffolding, row[1])
	}
	return nil
}

func (in inspection) indexKey(row []string) error {
	table, key := in.tables[row[0]], catalog.Key{Column: row[9], Descending: yes(row[10]), Class: row[11], DefaultClass: yes(row[12])}
	if table == nil || key.Column != "" && table.Column(key.Column) == nil {
		return errChanging
	}
	if n := len(table.Indexes); n == 0 || table.Indexes[n-1].Name != row[1] {
		index := &catalog.Index{
			Name: row[1], Primary: yes(row[2]), Unique: yes(row[3]), Where: row[5], Constraint: yes(row[6]), Invalid: yes(row[7]),
			ForeignMethod: !slices.Contains(methods, row[4]), Exclusion: yes(row[13]),
		}
		if row[14] != "" {
			if err := json.Unmarshal([]byte(row[14]), &index.Included); err != nil {
				return err
			}
		}
		if row[4] != "btree" {
			index.Method = row[4]
		}
		table.Indexes = append(table.Indexes, index)
	}
	index := table.Indexes[len(table.Indexes)-1]
	index.HandMade = index.HandMade || index.ForeignMethod || yes(row[8])
	index.Keys = append(index.Keys, key)
	return nil
}

func (in inspection) foreignKeyColumn(row []string) error {
	table := in.tables[row[0]]
	if table == nil || table.Column(row[10]) == nil {
		return errChanging
	}
	if n := len(table.ForeignKeys); n == 0 || table.ForeignKeys[n-1].Name != row[1] {
		comment, ours := strings.CutPrefix(row[12], unfinished)
		table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{
			Name: row[1], Target: catalog.Name{Namespace: row[2], Name: row[3]}, OnDelete: actions[row[4]], OnUpdate: actions[row[5]],
			Index: row[6], MatchFull: yes(row[7]), Deferral: row[8], Unchecked: yes(row[9]) && !ours, Unfinished: ours, Comment: comment,
			Period: yes(row[14]),
		})
	}
	key := table.ForeignKeys[len(table.ForeignKeys)-1]
	key.Columns, key.References = append(key.Columns, row[10]), append(key.References, row[11])
	if yes(row[13]) {
		key.Cleared = append(key.Cleared, len(key.Columns))
	}
	return nil
}
