package mysql

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// listing selects the current database's rows from a view in information_schema, as text and in a total order. It has no joins,
// because for a join MariaDB would open every table on the server.
func listing(view, schema string, order []string, columns ...string) string {
	for i, column := range columns {
		columns[i] = fmt.Sprintf("CAST(%s AS CHAR) AS c%d", column, i)
	}
	keys := sqltext.List(order, func(key string) string {
		if strings.HasSuffix(key, "_NAME") {
			return "CAST(" + key + " AS BINARY)"
		}
		return key
	})
	return "SELECT " + strings.Join(columns, ", ") + " FROM information_schema." + view +
		" WHERE " + schema + " = DATABASE() ORDER BY " + keys
}

const serverQuery = "SELECT CAST(VERSION() AS CHAR), CAST(@@lower_case_table_names AS CHAR), CAST(DATABASE() AS CHAR)"

var (
	tablesQuery = listing("TABLES", "TABLE_SCHEMA", []string{"TABLE_NAME"},
		"TABLE_NAME", "TABLE_TYPE", "ENGINE", "TABLE_COLLATION", "CREATE_OPTIONS")
	keyColumnsQuery = listing("KEY_COLUMN_USAGE", "REFERENCED_TABLE_NAME IS NOT NULL AND TABLE_SCHEMA",
		[]string{"TABLE_NAME", "CONSTRAINT_NAME", "ORDINAL_POSITION"},
		"TABLE_NAME", "CONSTRAINT_NAME", "COLUMN_NAME", "NULLIF(REFERENCED_TABLE_SCHEMA, TABLE_SCHEMA)",
		"REFERENCED_TABLE_NAME", "REFERENCED_COLUMN_NAME")
	keyRulesQuery = listing("REFERENTIAL_CONSTRAINTS", "CONSTRAINT_SCHEMA", []string{"TABLE_NAME", "CONSTRAINT_NAME"},
		"TABLE_NAME", "CONSTRAINT_NAME", "DELETE_RULE", "UPDATE_RULE", "UNIQUE_CONSTRAINT_NAME")
	// columnChecksQuery is for MariaDB, where a check can be part of a column's definition, and then has the column's name.
	columnChecksQuery = listing("CHECK_CONSTRAINTS", "LEVEL = 'Column' AND CONSTRAINT_SCHEMA", []string{"TABLE_NAME", "CONSTRAINT_NAME"},
		"TABLE_NAME", "CONSTRAINT_NAME", "CHECK_CLAUSE")

	viewsQuery      = listing("VIEWS", "TABLE_SCHEMA", []string{"TABLE_NAME"}, "TABLE_NAME", "VIEW_DEFINITION")
	partitionsQuery = listing("PARTITIONS",
		"PARTITION_ORDINAL_POSITION = 1 AND COALESCE(SUBPARTITION_ORDINAL_POSITION, 1) = 1 AND TABLE_SCHEMA", []string{"TABLE_NAME"},
		"TABLE_NAME", "CONCAT_WS(',', PARTITION_EXPRESSION, SUBPARTITION_EXPRESSION)")
)

func columnsQuery(variant string) string {
	return listing("COLUMNS", "TABLE_SCHEMA", []string{"TABLE_NAME", "ORDINAL_POSITION"},
		"TABLE_NAME", "COLUMN_NAME", "COLUMN_TYPE", "IS_NULLABLE", "COLUMN_DEFAULT IS NOT NULL", "COLUMN_DEFAULT", "EXTRA",
		"COLLATION_NAME", "COLUMN_COMMENT", "GENERATION_EXPRESSION", cmp.Or(sqltext.If(variant == mariaDB, "''"), "SRS_ID"))
}

func indexesQuery(variant string) string {
	return listing("STATISTICS", "TABLE_SCHEMA", []string{"TABLE_NAME", "INDEX_NAME", "SEQ_IN_INDEX"},
		"TABLE_NAME", "INDEX_NAME", "NON_UNIQUE", "INDEX_TYPE", "COLUMN_NAME", "COLLATION", "SUB_PART",
		cmp.Or(sqltext.If(variant == mariaDB, "''"), "EXPRESSION"))
}

// checksQuery lists the checks that belong to tables. MySQL has the table of a check only in TABLE_CONSTRAINTS.
func checksQuery(variant string) string {
	order := []string{"TABLE_NAME", "CONSTRAINT_NAME"}
	if variant == mariaDB {
		return listing("CHECK_CONSTRAINTS", "LEVEL = 'Table' AND CONSTRAINT_SCHEMA", order,
			"TABLE_NAME", "CONSTRAINT_NAME", "CHECK_CLAUSE", "'YES'")
	}
	return listing("CHECK_CONSTRAINTS JOIN information_schema.TABLE_CONSTRAINTS USING (CONSTRAINT_SCHEMA, CONSTRAINT_NAME)",
		"CONSTRAINT_TYPE = 'CHECK' AND CONSTRAINT_SCHEMA", order, "TABLE_NAME", "CONSTRAINT_NAME", "CHECK_CLAUSE", "ENFORCED")
}
