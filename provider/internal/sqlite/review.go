package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/scriptreview"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// reviewer is SQLite's scriptreview.Dialect. To it, a type is only its affinity, since a script stores values without Prisma's casts.
type reviewer struct{ Dialect }

// Reviewer implements history.Dialect.
func (d Dialect) Reviewer() scriptreview.Dialect { return reviewer{d} }

func (reviewer) Home() string { return namespace }

func (reviewer) Quote(name string) string { return quote(name) }

func (reviewer) ReadType(tokens []sqlscan.Token) catalog.Type {
	return declaredType(strings.Join(sqltext.Each(tokens, sqlscan.Token.Value), " "))
}

func declaredType(declared string) catalog.Type {
	return catalog.Type{Name: cmp.Or(declared, typeBytes), Raw: true}
}

func (reviewer) Present(column string) string { return quote(column) + " IS NOT NULL" }

func (r reviewer) Changes(from, to catalog.Column) string {
	if target := affinity(to.Type.Name); target == affinity(from.Type.Name) || target == typeBytes {
		return ""
	}
	return r.Present(from.Name) + " AND " + alters(to.Type, quote(from.Name))
}

func (reviewer) Differs(expression string, from, _ catalog.Column) string {
	return "(" + strings.NewReplacer("#", "("+expression+")", "@", quote(from.Name)).Replace(roundTrips) + ") IS NOT TRUE"
}

// Blocks names all that reads a whole table, since a script has the file's one write lock until it commits.
func (reviewer) Blocks(op scriptreview.Operation) (effect, remedy string) {
	const blocksFile = "blocks all writes to the database"
	switch op.Kind {
	case scriptreview.BuildIndex, scriptreview.Reindex, scriptreview.Compact, scriptreview.DropColumn, scriptreview.Copy:
		return blocksFile, "SQLite has no other way, so do it at a quiet time. In WAL mode, reads go on."
	case scriptreview.WriteAll:
		return blocksFile, "Change the rows in batches, each in a transaction of its own."
	}
	return "", ""
}

// Hold needs no statement, since a transaction that has read the file fails rather than write over another's change.
func (reviewer) Hold([]catalog.Name, bool) scriptreview.Hold { return scriptreview.Hold{} }

// paced bounds the time of a review that only warns.
func paced(ctx context.Context, pace scriptreview.Pace) (context.Context, context.CancelFunc) {
	if pace == scriptreview.Hurried {
		return context.WithTimeout(ctx, scriptreview.HurriedTime)
	}
	return context.WithCancel(ctx)
}

// sizeQuery reads every page of a table, so it does that only in a file that could have a large one.
const sizeQuery = `SELECT CASE WHEN page_count * page_size >= %d
  THEN (SELECT pgsize FROM dbstat WHERE name = %s AND aggregate = TRUE) END, 0
FROM pragma_page_count, pragma_page_size`

func (reviewer) Inspect(ctx context.Context, db session.Session, scope scriptreview.Scope, pace scriptreview.Pace) (
	*scriptreview.Catalog, error,
) {
	ctx, cancel := paced(ctx, pace)
	defer cancel()
	stored, err := readObjects(ctx, db)
	if err != nil {
		return nil, err
	}
	named, sized, indexes := map[string]bool{}, map[string]bool{}, map[string][]*catalog.Index{}
	for _, name := range scope.Tables {
		named[fold(name)] = true
	}
	for _, name := range scope.Sized {
		sized[fold(name)] = true
	}
	for _, o := range stored {
		if o.kind == "index" {
			indexes[fold(o.table)] = append(indexes[fold(o.table)], &catalog.Index{Name: strings.ToLower(o.name)})
		}
	}
	live := &scriptreview.Catalog{FoldsTables: true}
	for _, o := range stored {
		if o.kind != "table" && o.kind != "view" || !scope.Everything && !named[fold(o.name)] {
			continue
		}
		table := &scriptreview.Table{Table: &catalog.Table{Name: place(o.name)}, View: o.kind == "view"}
		if live.Tables = append(live.Tables, table); table.View || o.virtual() {
			continue
		}
		if err := inspectTable(ctx, db, table.Table, stored); err != nil {
			return nil, err
		}
		table.Indexes = indexes[fold(o.name)]
		for _, column := range table.Columns {
			column.Type = declaredType(columnDetails(column).declaredType)
		}
		if scope.AllSizes || sized[fold(o.name)] {
			sizes, err := session.Select[program.Size](ctx, db, fmt.Sprintf(sizeQuery, program.LargeTable, literal(o.name)))
			if err != nil {
				return nil, err
			}
			table.Size = sizes[0]
		}
	}
	return live, nil
}

func (reviewer) Count(ctx context.Context, db session.Session, all []scriptreview.Rows, pace scriptreview.Pace) (
	[]scriptreview.Outcome, error,
) {
	ctx, cancel := paced(ctx, pace)
	defer cancel()
	outcomes := make([]scriptreview.Outcome, len(all))
	for i, rows := range all {
		switch counts, err := session.Counts(ctx, db, []string{"SELECT count(*)" + rows.SQL()}); {
		case err == nil:
			outcomes[i].Count = counts[0]
		case session.Rejection(err) == nil:
			return nil, err
		default:
			outcomes[i].Err = err
		}
	}
	return outcomes, nil
}
