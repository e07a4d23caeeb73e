package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// readBinaryDefaults takes the defaults of BINARY and VARBINARY columns from SHOW CREATE TABLE. In information_schema,
// MySQL ends them at the first zero byte, and MariaDB has a question mark for each byte that is not text.
func readBinaryDefaults(ctx context.Context, db session.Session, live *catalog.Database) error {
	for _, table := range live.Tables {
		columns := slices.DeleteFunc(slices.Clone(table.Columns), func(column *catalog.Column) bool {
			return familyOf(column.Type) != bytesFamily || isLargeObject(column.Type) ||
				!column.Constant || columnDetails(column).declaredDefault == ""
		})
		if len(columns) == 0 {
			continue
		}
		shown, err := session.Select[createTableRow](ctx, db, "SHOW CREATE TABLE "+quote(table.Name.Name))
		if permanentRejection(err) != nil {
			// The account may see only some of the table's columns.
			continue
		} else if err != nil {
			return err
		}
		for _, column := range columns {
			_, definition, _ := strings.Cut(shown[0].SQL, "\n  "+quote(column.Name)+" ")
			tokens := sqlscan.MySQL.List(definition)
			switch at := sqlscan.Index(tokens, "DEFAULT") + 1; {
			case at == 0:
			case tokens[at].Kind == sqlscan.Number:
				column.Default = "X'" + strings.TrimPrefix(tokens[at].Text, "0x") + "'"
			case tokens[at].Text[0] == '\'':
				column.Default = fmt.Sprintf("X'%X'", tokens[at].Value())
			}
		}
	}
	return nil
}
