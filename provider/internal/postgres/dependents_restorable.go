package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// restoreQuery takes (class, object, column) rows. For each object it gives the owner if we lack that role's privileges. For a
// filled materialized view it also gives the name and the query.
const restoreQuery = `SELECT CASE WHEN NOT pg_has_role(o.owner, 'USAGE') THEN pg_get_userbyid(o.owner)::text END,
  pg_get_userbyid(o.owner)::text, CASE WHEN c.relispopulated AND c.relkind = 'm' THEN c.oid::regclass::text END,
  CASE WHEN c.relispopulated AND c.relkind = 'm' THEN rtrim(pg_get_viewdef(c.oid), ';') END
FROM (VALUES %s) v(classid, objid, subid)
LEFT JOIN pg_class c ON classid::oid = 'pg_class'::regclass AND c.oid = objid::oid
LEFT JOIN pg_proc p ON classid::oid = 'pg_proc'::regclass AND p.oid = objid::oid,
LATERAL (SELECT coalesce(c.relowner, p.proowner)) o(owner)`

// ownsAnyQuery asks whether we may alter any of the tables in %s.
const ownsAnyQuery = `SELECT coalesce(bool_or(pg_has_role(relowner, 'USAGE')), true)::text FROM pg_class
WHERE oid = ANY (ARRAY[%s]::regclass[])`

type restoredObject struct {
	UnusableOwner, Owner string
	// View and Query are set for a materialized view that has been filled.
	View, Query string
}

// checkRestores names the views and functions that could be dropped, but could not be created again as they are.
// A role that owns none of the changed tables can only be reviewing, and what it lacks says nothing about the push.
func checkRestores(ctx context.Context, db session.Session, changed []*catalog.Table, dependents []*dependent) ([]string, error) {
	dependents = slices.DeleteFunc(slices.Clone(dependents), func(d *dependent) bool {
		return !slices.Contains([]string{"view", "materialized view", "function", "procedure"}, d.kind)
	})
	queries := make([]string, len(dependents))
	for i, d := range dependents {
		queries[i] = fmt.Sprintf(restoreQuery, d.id)
	}
	if len(queries) == 0 {
		return nil, nil
	}
	names := sqltext.List(changed, func(table *catalog.Table) string { return literal(qualified(table.OldName)) })
	results, err := db.Query(ctx, append([]string{fmt.Sprintf(ownsAnyQuery, names)}, queries...)...)
	if err != nil || results[0].Value() != "true" {
		return nil, err
	}
	objects, err := session.Scan[restoredObject](slices.Concat(results[1:]...))
	if err != nil {
		return nil, err
	}
	var obstacles []string
	for i, object := range objects {
		obstacle := ""
		if object.UnusableOwner != "" {
			obstacle = fmt.Sprintf("it belongs to the role %[1]s. Grant %[1]s to the user that migrates", quote(object.UnusableOwner))
		} else if object.View != "" {
			if obstacle, err = hiddenRows(ctx, db, object); err != nil {
				return nil, err
			}
		}
		if obstacle != "" {
			obstacles = append(obstacles, dependents[i].description+" must be dropped and made again, but "+obstacle)
		}
	}
	return obstacles, nil
}

// hiddenRows says why a refresh would leave rows out of a materialized view, if it would. The session that filled it may have
// had settings that a policy or the view's query reads. Lifting the policies is no cure, since that could let in rows that must
// stay out.
func hiddenRows(ctx context.Context, db session.Session, view restoredObject) (string, error) {
	asOwner := "SET LOCAL ROLE " + quote(view.Owner)
	// With row_security off, the server raises an error where a policy would silently hide rows.
	probe, err := dryRun(ctx, db, []string{asOwner, "SET LOCAL row_security = off"},
		[]string{"SELECT FROM (" + view.Query + ") fresh LIMIT 0"})
	if err != nil {
		return "", err
	}
	cause := "row-level security"
	if probe[0].rejected == nil {
		if cause = "a setting that it reads"; !strings.Contains(view.Query, "current_setting(") {
			return "", nil
		}
	}
	stored := "(SELECT count(*) FROM " + view.View + ")"
	count, err := dryRun(ctx, db, []string{asOwner},
		[]string{"SELECT (" + stored + " - count(*))::text FROM (SELECT FROM (" + view.Query + ") fresh LIMIT " + stored + ") kept"})
	if err != nil || count[0].rejected == nil && count[0].rows.Value() == "0" {
		return "", err
	}
	return cause + " would leave rows out of it. Refresh it WITH NO DATA, push, and fill it again", nil
}
