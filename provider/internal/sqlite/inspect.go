package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Inspect reads every table. Virtual tables and their shadow tables are foreign.
func (Dialect) Inspect(ctx context.Context, db session.Session, wanted *catalog.Database) (*catalog.Database, error) {
	stored, err := readObjects(ctx, db)
	if err != nil {
		return nil, err
	}
	live := &catalog.Database{Home: namespace, Namespaces: []string{namespace}, Others: map[catalog.Name]string{}}
	tables := map[string]*catalog.Table{}
	for _, o := range stored {
		switch o.kind {
		case "view":
			live.Others[place(o.name)] = o.kind
		case "table":
			table := &catalog.Table{Name: place(o.name), Foreign: o.virtual() || stored.shadow(o)}
			live.Tables, tables[fold(o.name)] = append(live.Tables, table), table
			if !table.Foreign {
				if err := inspectTable(ctx, db, table, stored); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, table := range live.Tables {
		for _, key := range table.ForeignKeys {
			resolve(key, tables[fold(key.Target.Name)])
		}
	}
	return live, inspectEnums(ctx, db, live, wanted)
}

func inspectTable(ctx context.Context, db session.Session, table *catalog.Table, stored objects) error {
	name := literal(table.Name.Name)
	results, err := db.Query(ctx,
		`SELECT name, type, "notnull", dflt_value, hidden FROM pragma_table_xinfo(`+name+`) ORDER BY cid`,
		`SELECT l.name, l."unique", l.origin, x.name, x."desc", x.coll FROM pragma_index_list(`+name+`) l, pragma_index_xinfo(l.name) x WHERE x.key ORDER BY l.seq DESC, x.seqno`,
		// Keys are numbered from the last one written.
		`SELECT seq, "table", "from", "to", on_delete, on_update FROM pragma_foreign_key_list(`+name+`) ORDER BY id DESC, seq`)
	if err != nil {
		return err
	}
	written := parseDefinition(stored.named("table", table.Name.Name).sql)
	alias := written.alias()
	table.Strict = written.strict()
	for _, row := range results[0] {
		column := &catalog.Column{
			Name: row[0], Type: readType(row[1]), Required: row[2] == "1" || row[0] == alias, Default: asDefault(span(row[3], tokens(row[3]))),
			Constant: constant.MatchString(row[3]), Autoincrement: row[0] == alias, Generated: row[4] != "0",
			Declared: row[1], DeclaredDefault: row[3],
		}
		for _, c := range written.column(column.Name).clauses {
			if list := tokens(c.sql); c.kind == "COLLATE" {
				column.Collation = list[len(list)-1].name()
			}
		}
		table.Columns = append(table.Columns, column)
	}
	if alias != "" {
		table.Indexes = append(table.Indexes, &catalog.Index{Name: primaryName(table.Name.Name), Primary: true, Unique: true, Keys: []catalog.Key{{Column: alias}}})
	}
	readIndexes(table, results[1], stored)
	readForeignKeys(table, results[2], written)
	return nil
}

func readIndexes(table *catalog.Table, rows session.Rows, stored objects) {
	var index *catalog.Index
	for _, row := range rows {
		if index == nil || index.Name != row[0] {
			index = &catalog.Index{Name: row[0], Unique: row[1] == "1", Primary: row[2] == "pk", Constraint: row[2] != "c"}
			sql := stored.named("index", index.Name).sql
			if _, rest := items(tokens(sql)); len(rest) > 1 {
				index.Where = span(sql, rest[1:])
			}
			table.Indexes = append(table.Indexes, index)
		}
		index.Keys = append(index.Keys, catalog.Key{Column: row[3], Descending: row[4] == "1"})
		column := table.Column(row[3])
		index.HandMade = index.HandMade || column == nil || strings.TrimSuffix(fold(row[5]), "BINARY") != strings.TrimSuffix(fold(column.Collation), "BINARY")
	}
}

func readForeignKeys(table *catalog.Table, rows session.Rows, written *definition) {
	clauses := written.clauses(kindLink, kindForeign)
	var key *catalog.ForeignKey
	for _, row := range rows {
		if n := len(table.ForeignKeys); row[0] == "0" {
			key = &catalog.ForeignKey{Name: fmt.Sprint("key ", n), Target: place(row[1]), OnDelete: row[4], OnUpdate: row[5]}
			list := tokens(clauses[n].sql)
			if i := find(list, "DEFERRABLE"); i > 0 && !list[i-1].is("NOT") {
				key.Deferral = span(clauses[n].sql, list[i:])
			}
			table.ForeignKeys = append(table.ForeignKeys, key)
		}
		key.Columns, key.References = append(key.Columns, row[2]), append(key.References, row[3])
	}
}

// resolve spells a key's target as the target does. A key may use any case, and leave out a primary key's columns.
func resolve(key *catalog.ForeignKey, target *catalog.Table) {
	if target == nil {
		return
	}
	key.Target = target.Name
	if primary := primaryKey(target); primary != nil && key.References[0] == "" {
		key.References = primary.Columns()
	}
	for i, name := range key.References {
		if at := slices.IndexFunc(target.Columns, func(c *catalog.Column) bool { return fold(c.Name) == fold(name) }); at >= 0 {
			key.References[i] = target.Columns[at].Name
		}
	}
}

func primaryKey(table *catalog.Table) *catalog.Index {
	if i := slices.IndexFunc(table.Indexes, func(index *catalog.Index) bool { return index.Primary }); i >= 0 {
		return table.Indexes[i]
	}
	return nil
}

// inspectEnums takes an enum to have the values that its columns hold, as SQLite knows it only as text.
func inspectEnums(ctx context.Context, db session.Session, live, wanted *catalog.Database) error {
	// A column of free text must not be read whole. Count sees every row regardless.
	const strays = 20
	for _, enum := range wanted.Enums {
		var selects []string
		for _, to := range wanted.Tables {
			for _, column := range to.Columns {
				if column.Type.Enum != enum.Name {
					continue
				}
				i := slices.IndexFunc(live.Tables, func(t *catalog.Table) bool { return t.Name == to.Name })
				if i < 0 {
					continue
				}
				if from := live.Tables[i].Column(column.Name); from != nil && from.Type.Name == typeText {
					from.Type = column.Type
					selects = append(selects, fmt.Sprintf("SELECT DISTINCT %s COLLATE BINARY FROM %s WHERE %[1]s IS NOT NULL LIMIT %[3]d", quote(from.Name), quote(to.Name.Name), len(enum.Values)+strays))
				}
			}
		}
		results, err := db.Query(ctx, selects...)
		if err != nil {
			return err
		}
		values := each(slices.Concat(results...), func(row []string) string { return row[0] })
		slices.Sort(values)
		live.Enums = append(live.Enums, &catalog.Enum{Name: enum.Name, Values: slices.Compact(values)})
	}
	return nil
}
