package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/release"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

var _ release.Copier = backfiller{}

const (
	// viewComment marks a table's second name. copyComment starts the comment of a column's, and its original's name follows.
	viewComment = commentPrefix + "keeps this former name of a table until the contract."
	copyComment = commentPrefix + "keeps this copy until the contract. Its original is "

	// secondNamesQuery finds a copy's function by the trigger that the copy's default names.
	secondNamesQuery = `SELECT DISTINCT d.refobjid::text, n.nspname::text, v.relname::text, '', '', '',
  format('(%s, %s, 0)', v.tableoid, v.oid)
FROM pg_description note JOIN pg_class v ON v.oid = note.objoid AND v.relkind = 'v' JOIN pg_namespace n ON n.oid = v.relnamespace
JOIN pg_rewrite r ON r.ev_class = v.oid
JOIN pg_depend d ON d.classid = r.tableoid AND d.objid = r.oid AND d.refclassid = v.tableoid AND d.refobjid <> v.oid
WHERE note.classoid = v.tableoid AND note.objsubid = 0 AND note.description = '` + viewComment + `'
UNION ALL SELECT t.tgrelid::text, '', a.attname::text, substr(note.description, length('` + copyComment + `') + 1),
  n.nspname::text, p.proname::text, ''
FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid JOIN pg_namespace n ON n.oid = p.pronamespace
JOIN pg_attrdef def ON def.adrelid = t.tgrelid JOIN pg_attribute a ON a.attrelid = def.adrelid AND a.attnum = def.adnum
JOIN pg_description note ON note.classoid = 'pg_class'::regclass AND note.objoid = a.attrelid AND note.objsubid = a.attnum
WHERE starts_with(t.tgname, '` + lastTrigger + release.SecondNamePrefix + `') AND starts_with(note.description, '` + copyComment + `')
  AND strpos(pg_get_expr(def.adbin, def.adrelid), p.proname) > 0
ORDER BY 1, 2, 3`

	// viewObjections and copyObjections take the table, and the second one a column's name.
	viewObjections = `SELECT CASE WHEN current_setting('server_version_num')::int < 150000
  THEN 'a view would bypass its row-level security before PostgreSQL 15'
  ELSE 'a view cannot keep both its row-level security and its grants of SELECT on single columns' END
FROM pg_class c WHERE c.oid = %s::regclass AND c.relrowsecurity AND NOT ` + invokerViewWorks
	copyObjections = `WITH a AS (SELECT attrelid, attnum FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s)
SELECT format('trigger %%I is for UPDATE OF this column, and would miss writes by the old name', tgname)
FROM a JOIN pg_trigger ON tgrelid = attrelid AND attnum = ANY (tgattr)
UNION ALL SELECT format('constraint %%I is deferrable, which an index of a copy cannot be', conname)
FROM a JOIN pg_constraint ON conrelid = attrelid AND attnum = ANY (conkey) AND contype IN ('p', 'u') AND condeferrable ORDER BY 1`

	// invokerViewWorks holds for a table c whose view can check the caller's own rights. Such a view needs SELECT on all its columns.
	invokerViewWorks = `(current_setting('server_version_num')::int >= 150000 AND NOT EXISTS (
  SELECT FROM pg_attribute, aclexplode(attacl) WHERE attrelid = c.oid AND NOT attisdropped AND privilege_type = 'SELECT'))`
)

type secondNameRow struct {
	TableID, Namespace, Name, Column string
	HelperNamespace, Helper          string
	// ViewID is as in a dependent.
	ViewID string
}

// addSecondName takes a view or a copy out of the catalog, with all that is on it. It must follow the other reads.
func (in inspection) addSecondName(row secondNameRow) error {
	table := in.tables[row.TableID]
	if table == nil {
		return nil
	}
	second := catalog.SecondName{
		Name: catalog.Name{Namespace: row.Namespace, Name: row.Name}, Column: row.Column,
		Helper: catalog.Name{Namespace: row.HelperNamespace, Name: row.Helper}, Details: row.ViewID,
	}
	if row.Column == "" {
		delete(in.OtherRelations, second.Name)
	} else {
		table.Columns = slices.DeleteFunc(table.Columns, func(c *catalog.Column) bool { return c.Name == row.Name })
		table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(k *catalog.ForeignKey) bool { return slices.Contains(k.Columns, row.Name) })
		table.Indexes = slices.DeleteFunc(table.Indexes, func(index *catalog.Index) bool {
			onCopy := slices.Contains(index.Columns(), row.Name)
			if onCopy {
				second.Indexes = append(second.Indexes, index)
			}
			return onCopy
		})
	}
	table.SecondNames = append(table.SecondNames, second)
	return nil
}

// goesWithSecondName reports whether a dependent is one of the objects that are dropped before the plan runs.
func goesWithSecondName(p *plan.Plan, d dependent) bool {
	return slices.ContainsFunc(p.Live.Tables, func(table *catalog.Table) bool {
		return !table.Unmanaged && slices.ContainsFunc(table.SecondNames, func(second catalog.SecondName) bool {
			return second.Details == d.id || second.Column != "" && d.object.Parent == table.OldName &&
				(d.object.Member == second.Name.Name || strings.HasPrefix(d.object.Member, release.SecondNamePrefix))
		})
	}) && p.EndsSecondNames()
}

// freeSecondNames is for a dry run of the renames. It moves aside the second names that they take, as when a release is taken back.
func (r *renderer) freeSecondNames() {
	for _, table := range r.plan.Live.Tables {
		for _, second := range table.SecondNames {
			taken := slices.ContainsFunc(r.plan.Steps, func(step plan.Step) bool {
				return step.New == second.Name && (step.Kind == plan.RenameTable || step.Kind == plan.RenameColumn && step.Table.From == table)
			})
			switch aside := quote(shadowName("aside", second.Name.Name)); {
			case !taken:
			case second.Column == "":
				r.emit("ALTER VIEW %s RENAME TO %s", r.name(second.Name), aside)
			default:
				r.emit("ALTER TABLE %s RENAME COLUMN %s TO %s", r.name(table.OldName), quote(second.Name.Name), aside)
			}
		}
	}
}

func (b backfiller) Objection(ctx context.Context, db session.Session, p *plan.Plan, rename plan.Step) (string, error) {
	table := rename.Table.From
	query := fmt.Sprintf(viewObjections, literal(qualified(table.OldName)))
	if rename.Kind == plan.RenameColumn {
		switch {
		case table.Column(rename.New.Name).Generated:
			return "a trigger cannot copy a generated column", nil
		case tableDetails(table).partitioned || len(table.Parents)+len(table.Children) > 0:
			return "the table has partitions or inheritance", nil
		}
		query = fmt.Sprintf(copyObjections, literal(qualified(table.OldName)), literal(rename.Old.Name))
	}
	if db == nil {
		return "", nil
	}
	results, err := db.Query(ctx, query)
	switch {
	case err != nil:
		return "", err
	case len(results[0]) > 0:
		return results[0][0][0], nil
	case rename.Kind == plan.RenameColumn:
		return b.routinesAgainstCopy(ctx, db, *p, table)
	}
	return "", nil
}

// routinesAgainstCopy names the routines that would fail on one more column, as one that inserts NEW.* elsewhere does.
func (b backfiller) routinesAgainstCopy(ctx context.Context, db session.Session, p plan.Plan, table *catalog.Table) (string, error) {
	added := plan.Pair[catalog.Column]{To: &catalog.Column{Name: release.SecondNamePrefix}}
	p.Steps = []plan.Step{{Kind: plan.AddColumn, Table: p.Table(table.Name), Column: added}}
	obstacles, warnings, err := b.checkRoutines(ctx, db, &p)
	if found := append(obstacles, warnings...); len(found) > 0 {
		return "its copy is one more column, and " + found[0], nil
	}
	return "", err
}

// viewScript takes a table and its view's name. A view that has to run with its owner's rights shuts out whoever row-level
// security applies to, in case that is turned on later. Default privileges are revoked, so that it has only the table's grants.
const viewScript = `DECLARE c pg_class; view text := %[2]s; command text;
BEGIN
  SELECT * INTO c FROM pg_class WHERE oid = %[1]s::regclass;
  EXECUTE format(CASE WHEN ` + invokerViewWorks + `
    THEN 'CREATE VIEW %%s WITH (security_invoker) AS SELECT * FROM %%s'
    ELSE 'CREATE VIEW %%s AS SELECT * FROM %%s WHERE NOT row_security_active(%%2$L::regclass) WITH CHECK OPTION' END, view, %[1]s);
  EXECUTE format('ALTER VIEW %%s OWNER TO %%s', view, c.relowner::regrole);
  FOR command IN SELECT DISTINCT format('REVOKE ALL ON %%s FROM %%s', view, ` + granteeName + `)
    FROM pg_class, aclexplode(relacl) WHERE oid = view::regclass AND grantee <> relowner
  LOOP EXECUTE command; END LOOP;
  FOR command IN SELECT format('GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, part, view, ` + granteeName + `, ` + grantOption + `)
    FROM (SELECT '', c.relacl UNION ALL SELECT format('(%%I)', attname), attacl FROM pg_attribute
      WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) granted(part, acl), aclexplode(acl)
  LOOP EXECUTE command; END LOOP;
END`

// granteeName and grantOption spell a row of aclexplode.
const (
	granteeName = `CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END`
	grantOption = `CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END`
)

func (b backfiller) Outwait(tables []catalog.Name) []string { return b.waitOutAutovacuum(tables) }

func (b backfiller) AddView(table, name catalog.Name) []string {
	return []string{
		"DO " + dollarQuoted(fmt.Sprintf(viewScript, literal(qualified(table)), literal(qualified(name)))),
		"COMMENT ON VIEW " + b.name(name) + " IS " + literal(viewComment),
	}
}

func (b backfiller) DropSecondName(table catalog.Name, second catalog.SecondName) []string {
	if second.Column == "" {
		return []string{"DROP VIEW " + b.name(second.Name)}
	}
	return []string{
		"ALTER TABLE " + b.name(table) + " DROP COLUMN " + quote(second.Name.Name),
		"DROP TRIGGER " + quote(firstTrigger+second.Helper.Name) + " ON " + b.name(table),
		"DROP TRIGGER " + quote(lastTrigger+second.Helper.Name) + " ON " + b.name(table),
		"DROP FUNCTION " + b.name(second.Helper) + "()",
	}
}
