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

const scratch = "dbmigrate_scratch"

// tryTable makes a temporary table, runs the queries and drops it. That commits nothing, and no one else sees it.
func tryTable(ctx context.Context, db session.Session, definition string, queries ...string) ([]session.Rows, error) {
	if err := db.Exec(ctx, "CREATE TEMPORARY TABLE "+scratch+" "+definition); err != nil {
		return nil, err
	}
	var results []session.Rows
	var err error
	if len(queries) > 0 {
		results, err = db.Query(ctx, queries...)
	}
	return results, cmp.Or(err, db.Exec(ctx, "DROP TEMPORARY TABLE "+scratch))
}

// objection returns the server's refusal of a temporary table, unless trying again could help.
func objection(err error) *session.Error {
	rejected, ok := errors.AsType[*session.Error](err)
	if ok && (failure.From(err).Kind == failure.Permanent || slices.Contains(noTemporaryTables, rejected.Number)) {
		return rejected
	}
	return nil
}

// noTemporaryTables are the errors of an account or a server that does not allow one.
var noTemporaryTables = []int{1044, 1142, 1227, 1290, 1787, 1792, 1836, 1874, 3161}

// rehearse has the server judge each new or changed table before anything is changed. It knows
// its limits on keys and rows, and which defaults it takes.
func (r *renderer) rehearse(ctx context.Context, db session.Session) error {
	for _, change := range r.changes {
		if change.To == nil || change.From != nil && tableDetails(change.From).engine != innoDB || !change.has(plan.CreateTable, plan.AddColumn, plan.AlterColumn, plan.CreateIndex) {
			continue
		}
		// A temporary table can have no full-text index, and the schema does not say which are spatial.
		indexes := slices.DeleteFunc(slices.Clone(change.To.Indexes), func(index *catalog.Index) bool {
			return index.Method != "" || change.From != nil && slices.ContainsFunc(index.Columns(), func(name string) bool { return change.To.Column(name).Type.Raw })
		})
		// Temporary tables have a default engine of their own.
		_, err := tryTable(ctx, db, r.tableBody(change.Pair, indexes)+" ENGINE = "+innoDB)
		rejected := objection(err)
		switch {
		case rejected != nil && slices.Contains(noTemporaryTables, rejected.Number):
			return nil
		case rejected != nil:
			name := change.To.Name.Name
			return failure.New(failure.Permanent, "", "the server does not accept table %s as the schema has it, so the push was not applied\n  %s",
				name, strings.ReplaceAll(rejected.Error(), scratch, name)).WithHint("Correct the model, then push again.")
		case err != nil:
			return err
		}
	}
	return nil
}
