package sqlite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// define writes a table as Prisma does.
func define(table *catalog.Table) *definition {
	d := &definition{}
	for _, column := range table.Columns {
		d.columns = append(d.columns, defineColumn(column))
	}
	if key := table.PrimaryKey(); key != nil {
		d.addPrimaryKey(key.Keys)
	}
	for _, key := range table.ForeignKeys {
		d.addForeignKey(key)
	}
	return d
}

func defineColumn(column *catalog.Column) *columnDefinition {
	c := &columnDefinition{name: column.Name, declared: column.Type.Name}
	c.set(kindNotNull, "NOT NULL", column.Required)
	c.set(kindDefault, "DEFAULT "+column.Default, column.Default != "")
	return c
}

// set replaces the column's clauses of a kind with one, or with none.
func (c *columnDefinition) set(kind, sql string, wanted bool) {
	c.clauses = slices.DeleteFunc(c.clauses, func(old *clause) bool { return old.kind == kind })
	if wanted {
		c.clauses = append(c.clauses, &clause{kind, sql, []string{c.name}})
	}
}

func (d *definition) addPrimaryKey(keys []catalog.Key) {
	if len(keys) > 1 || keys[0].Descending {
		columns := sqltext.Each(keys, func(k catalog.Key) string { return k.Column })
		d.constraints = append(d.constraints, &clause{kindPrimary, "PRIMARY KEY (" + sqltext.List(keys, spellKey) + ")", columns})
		return
	}
	column, sql := d.column(keys[0].Column), "PRIMARY KEY"
	if fold(column.declared) == typeInt && d.hasRowid() {
		sql += " AUTOINCREMENT"
	}
	column.set(kindPrimary, sql, true)
}

func (d *definition) addForeignKey(key *catalog.ForeignKey) {
	sql := fmt.Sprintf("CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s) ON DELETE %s ON UPDATE %s %s",
		quote(key.Name), quoteAll(key.Columns), quote(key.Target.Name), quoteAll(key.References),
		key.OnDelete, key.OnUpdate, keyDetails(key).deferral)
	d.constraints = append(d.constraints, &clause{kind: kindForeign, sql: strings.TrimSpace(sql)})
}

func spellKey(key catalog.Key) string {
	if key.Descending {
		return quote(key.Column) + " DESC"
	}
	return quote(key.Column)
}

func createIndex(table string, index *catalog.Index) string {
	sql := "INDEX " + quote(index.Name) + " ON " + quote(table) + "(" + sqltext.List(index.Keys, spellKey) + ")"
	if index.Unique {
		sql = "UNIQUE " + sql
	}
	if index.Where != "" {
		sql += " WHERE " + index.Where
	}
	return "CREATE " + sql
}

// storedName is what a column is called until the renames have run. table may be nil.
func storedName(table *catalog.Table, column string) string {
	if table != nil && table.Column(column) != nil {
		return table.Column(column).OldName
	}
	return column
}

func storedKeys(table *catalog.Table, keys []catalog.Key) []catalog.Key {
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i].Column = storedName(table, keys[i].Column)
	}
	return keys
}

// storedForeignKey is a foreign key of the table under the names before the renames.
func storedForeignKey(live *catalog.Database, table *catalog.Table, key catalog.ForeignKey) *catalog.ForeignKey {
	key.Columns = sqltext.Each(key.Columns, func(name string) string { return storedName(table, name) })
	if i := slices.IndexFunc(live.Tables, func(t *catalog.Table) bool { return t.Name == key.Target }); i >= 0 {
		key.Target = live.Tables[i].OldName
		key.References = sqltext.Each(key.References, func(name string) string { return storedName(live.Tables[i], name) })
	}
	return &key
}

// objectsFromCatalog writes what sqlite_schema would hold for a catalog. An offline plan has no database to read that from.
func objectsFromCatalog(live *catalog.Database) (all objects) {
	for _, table := range live.Tables {
		name, stored := table.OldName.Name, &catalog.Table{}
		for _, column := range table.Columns {
			old := *column
			old.Name = column.OldName
			stored.Columns = append(stored.Columns, &old)
		}
		for _, key := range table.ForeignKeys {
			stored.ForeignKeys = append(stored.ForeignKeys, storedForeignKey(live, table, *key))
		}
		for _, index := range table.Indexes {
			old := *index
			old.Keys = storedKeys(table, index.Keys)
			if stored.Indexes = append(stored.Indexes, &old); !old.Primary {
				all = append(all, object{kind: "index", name: old.Name, table: name, sql: createIndex(name, &old)})
			}
		}
		all = append(all, object{kind: "table", name: name, table: name, sql: define(stored).create(name)})
	}
	return all
}
