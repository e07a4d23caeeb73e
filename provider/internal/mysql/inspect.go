package mysql

import (
	"context"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// inspection builds a live catalog from the rows of information_schema.
type inspection struct {
	*catalog.Database
	tables map[string]*catalog.Table
}

// Inspect reads the current database.
func (Dialect) Inspect(ctx context.Context, db session.Session, _ *catalog.Database) (*catalog.Database, error) {
	results, err := db.Query(ctx, serverQuery)
	if err != nil {
		return nil, err
	}
	version, folds, name := results[0][0][0], results[0][0][1], results[0][0][2]
	variant := when(strings.Contains(version, mariaDB), mariaDB)
	switch {
	case name == "":
		return nil, failure.New(failure.Permanent, failure.CodeNoDatabase, "the connection names no database").WithHint("Add it to the URL, or set connection.database.")
	case variant != mariaDB && strings.HasPrefix(version, "5."):
		return nil, failure.New(failure.Permanent, "", "the builtin engine needs MySQL 8.0 or later, and the server is %s", version).WithHint(`Use engine: "prisma".`)
	}
	queries := []string{tablesQuery, columnsQuery(variant), indexesQuery(variant), keyColumnsQuery, keyRulesQuery}
	if variant == mariaDB {
		queries = append(queries, columnChecksQuery)
	}
	// A server may hide the primary keys that it has generated, which stand in the way of a new one all the same.
	err = switchedOn(ctx, db, "show_gipk_in_create_table_and_information_schema", func() (err error) {
		results, err = db.Query(ctx, queries...)
		return err
	})
	if err != nil {
		return nil, err
	}
	in := inspection{
		Database: &catalog.Database{Variant: variant, FoldsTables: folds != "0", FoldsColumns: true, Others: map[catalog.Name]string{}},
		tables:   map[string]*catalog.Table{},
	}
	for _, row := range results[0] {
		in.table(row)
	}
	readers := []func(*catalog.Table, []string){in.column, in.indexKey, in.foreignKeyColumn, in.foreignKeyRules, in.columnCheck}
	for i, rows := range results[1:] {
		for _, row := range rows {
			if table := in.tables[row[0]]; table != nil {
				readers[i](table, row[1:])
			}
		}
	}
	return in.Database, readBinaryDefaults(ctx, db, in.Database)
}

func (in inspection) table(row []string) {
	name, kind := catalog.Name{Name: row[0]}, row[1]
	switch kind {
	case "BASE TABLE", "SYSTEM VERSIONED":
		in.tables[name.Name] = &catalog.Table{
			Name: name, Engine: row[2], Collation: row[3],
			Partitioned: strings.Contains(row[4], "partitioned"), SystemVersioned: kind == "SYSTEM VERSIONED",
		}
		in.Tables = append(in.Tables, in.tables[name.Name])
	case "VIEW", "SEQUENCE":
		in.Others[name] = strings.ToLower(kind)
	}
}

func (in inspection) column(table *catalog.Table, row []string) {
	extra := row[5]
	column := &catalog.Column{
		Name: row[0], Declared: row[1] + when(row[9] != "", " SRID "+row[9]), Type: parseType(row[1]), Required: row[2] == "NO",
		Collation: row[6], Comment: row[7], Expression: storedExpression(row[8], in.Variant), Generated: row[8] != "",
		Autoincrement: strings.Contains(extra, "auto_increment"), OnUpdate: when(strings.Contains(extra, "on update"), currentTimestamp),
		Materialized: strings.Contains(extra, "STORED"), Invisible: strings.Contains(extra, "INVISIBLE"),
	}
	if row[3] == "1" {
		column.DeclaredDefault = row[4]
		column.Default, column.Constant = storedDefault(column.Type, row[4], strings.Contains(extra, "DEFAULT_GENERATED"), in.Variant)
	}
	table.Columns = append(table.Columns, column)
}

// columnCheck also finds MariaDB's JSON, which is LONGTEXT with a check.
func (inspection) columnCheck(table *catalog.Table, row []string) {
	column := table.Column(row[0])
	if column == nil {
		return
	}
	if column.Check = row[1]; column.Type.Name == "LONGTEXT" && column.Check == "json_valid("+quote(column.Name)+")" {
		column.Type = catalog.Type{Name: "JSON"}
	}
}

func (in inspection) indexKey(table *catalog.Table, row []string) {
	name, method := row[0], row[2]
	if n := len(table.Indexes); n == 0 || table.Indexes[n-1].Name != name {
		table.Indexes = append(table.Indexes, &catalog.Index{
			Name: name, Primary: name == primaryName, Unique: row[1] == "0",
			Method: when(method != "BTREE" && method != "HASH", method), ForeignMethod: method == "SPATIAL",
		})
	}
	index := table.Indexes[len(table.Indexes)-1]
	length, _ := strconv.Atoi(row[5])
	index.Keys = append(index.Keys, catalog.Key{Column: row[3], Descending: row[4] == "D", Length: length})
	if row[3] == "" {
		index.HandMade, index.Expressions = true, index.Expressions+" "+storedExpression(row[6], in.Variant)
	}
}

func (inspection) foreignKeyColumn(table *catalog.Table, row []string) {
	if n := len(table.ForeignKeys); n == 0 || table.ForeignKeys[n-1].Name != row[0] {
		table.ForeignKeys = append(table.ForeignKeys, &catalog.ForeignKey{Name: row[0], Target: catalog.Name{Namespace: row[2], Name: row[3]}})
	}
	key := table.ForeignKeys[len(table.ForeignKeys)-1]
	key.Columns, key.References = append(key.Columns, row[1]), append(key.References, row[4])
}

func (inspection) foreignKeyRules(table *catalog.Table, row []string) {
	for _, key := range table.ForeignKeys {
		if key.Name == row[0] {
			key.OnDelete, key.OnUpdate, key.Index = row[1], row[2], row[3]
		}
	}
}
