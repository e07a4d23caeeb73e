package mysql

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

const temporaryTable = "dbmigrate_scratch"

// withTemporaryTable creates a temporary table, runs the queries and drops it. That commits nothing, and no other session sees it.
func withTemporaryTable(ctx context.Context, db session.Session, definition string, reads ...session.Read) error {
	if err := db.Exec(ctx, "CREATE TEMPORARY TABLE "+temporaryTable+" "+definition); err != nil {
		return err
	}
	return cmp.Or(session.ReadAll(ctx, db, reads...), db.Exec(ctx, "DROP TEMPORARY TABLE "+temporaryTable))
}

// permanentRejection returns the server's rejection of a statement, unless trying again could help.
func permanentRejection(err error) *session.Error {
	rejected, ok := errors.AsType[*session.Error](err)
	if ok && (failure.From(err).Kind == failure.Permanent || slices.Contains(noTemporaryTables, rejected.Number)) {
		return rejected
	}
	return nil
}

// noTemporaryTables are the errors of an account or a server that does not allow temporary tables.
var noTemporaryTables = []int{1044, 1142, 1227, 1290, 1787, 1792, 1836, 1874, 3161}

// dryRun creates each new or changed table as a temporary table, before anything is changed. The server then reports the keys
// and rows that are too long, and the defaults that it does not accept.
func (r *renderer) dryRun(ctx context.Context, db session.Session) error {
	for _, change := range r.changes {
		if change.To == nil || change.From != nil && tableDetails(change.From).engine != innoDB ||
			!change.has(plan.CreateTable, plan.AddColumn, plan.AlterColumn, plan.CreateIndex) {
			continue
		}
		// A temporary table can have no full-text index, and the schema does not say which are spatial.
		indexes := slices.DeleteFunc(slices.Clone(change.To.Indexes), func(index *catalog.Index) bool {
			unsupported := func(name string) bool { return change.To.Column(name).Type.Raw }
			return index.Method != "" || change.From != nil && slices.ContainsFunc(index.Columns(), unsupported)
		})
		// Temporary tables have a default engine of their own.
		err := withTemporaryTable(ctx, db, r.tableBody(change.Pair, indexes)+" ENGINE = "+innoDB)
		rejected := permanentRejection(err)
		switch {
		case rejected != nil && slices.Contains(noTemporaryTables, rejected.Number):
			return nil
		case rejected != nil:
			name := change.To.Name.Name
			return failure.New(failure.Permanent, "",
				"the server does not accept table %s as the schema has it, so the push was not applied\n  %s",
				name, strings.ReplaceAll(rejected.Error(), temporaryTable, name)).WithHint("Correct the model, then push again.")
		case err != nil:
			return err
		}
	}
	return nil
}
