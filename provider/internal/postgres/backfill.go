package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/backfill"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// backfiller is PostgreSQL's backfill.Dialect.
type backfiller struct{ Dialect }

// Backfill implements push.Dialect.
func (d Dialect) Backfill() backfill.Dialect { return backfiller{d} }

// fillingSetting is on in a batch's transaction, whose rows the trigger need not look at.
const fillingSetting = "dbmigrate.filling"

// helpersQuery lists the backfills' triggers with their notes. A partition has copies of its parent's.
const helpersQuery = `SELECT t.tgrelid::text, t.tgname::text, split_part(p.prosrc, E'\n', 2)
FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
WHERE NOT t.tgisinternal AND starts_with(t.tgname, '` + backfill.TriggerPrefix + `') ORDER BY t.oid`

func (in inspection) addHelper(row struct{ TableID, Name, Definition string }) error {
	if table := in.tables[row.TableID]; table != nil {
		table.Helpers = append(table.Helpers, catalog.Helper{Name: row.Name, Definition: row.Definition})
	}
	return nil
}

func (b backfiller) Syntax() backfill.Syntax {
	return backfill.Syntax{
		Scanner: sqlscan.PostgreSQL, Quote: quote, Table: b.name, Cast: b.castUnsized, RowValues: true, Mode: program.Transaction,
		Text: func(value string) string { return value + "::text" },
		// Some types, such as json, have no equality.
		Differs: func(a, b string) string { return "(" + a + "::text IS DISTINCT FROM " + b + "::text)" },
		Literal: func(column *catalog.Column) string { return "quote_literal(" + quote(column.Name) + ")" },
	}
}

// castUnsized leaves the size of text and bits to the assignment, which raises an error where an explicit cast would truncate.
func (b backfiller) castUnsized(value string, to catalog.Type) string {
	switch to.Name {
	case "VARCHAR", "CHAR":
		to = catalog.Type{Name: "TEXT", List: to.List}
	case "BIT", "VARBIT":
		to = catalog.Type{Name: "VARBIT", List: to.List}
	}
	return "CAST((" + value + ") AS " + b.Spell(to) + ")"
}

func (b backfiller) Try(ctx context.Context, db session.Session, table *catalog.Table, query string) (session.Rows, error) {
	const undo, release = "ROLLBACK TO SAVEPOINT dbmigrate", "RELEASE SAVEPOINT dbmigrate"
	head := []string{"SAVEPOINT dbmigrate", "SET LOCAL row_security = off"}
	if tableDetails(table).forcesRowSecurity {
		head = append(head, liftRowSecurity(b.name(table.OldName)))
	}
	head = append(head, "SET LOCAL transaction_read_only = on")
	results, err := db.Query(ctx, append(head, query, undo, release)...)
	rejected, _ := errors.AsType[*session.Error](err)
	switch {
	case err == nil:
		return results[len(head)], nil
	case rejected != nil && rejected.Index == len(head) && rejected.State == "25006":
		err = backfill.ErrWrites
	case session.Rejection(err) == nil:
		return nil, err
	}
	return nil, cmp.Or(db.Exec(ctx, undo, release), err)
}

func (b backfiller) Batches(table *catalog.Table) program.Unit {
	unit := program.Unit{
		Batches: &program.Batches{Replicas: replicaGauges},
		// A batch that a crash takes back is found unfilled again, so its commit need not wait for the disk. Its pages go to the disk
		// steadily, since they would otherwise pile up in the kernel, and hold everyone up when a checkpoint syncs them all at once.
		Before: []string{"SELECT set_config('" + fillingSetting + "', 'on', true), set_config('row_security', 'off', true), " +
			"set_config('synchronous_commit', 'off', true), set_config('backend_flush_after', '256kB', true)"},
	}
	if tableDetails(table).forcesRowSecurity {
		unit.Before = append(unit.Before, liftRowSecurity(b.name(table.Name)))
		unit.After = []string{"ALTER TABLE " + b.name(table.Name) + " FORCE ROW LEVEL SECURITY"}
	}
	return unit
}

// Triggers writes one. An expression that fails leaves its column for the contract to name, and never turns the write away.
func (b backfiller) Triggers(table backfill.Table, name, note string, rules []backfill.Rule) []backfill.Trigger {
	var first, steps []string
	for i, rule := range rules {
		stale, column := fmt.Sprintf("dbmigrate_stale[%d]", i), "NEW."+rule.Column
		judge := sqltext.If(rule.Stale != "", fmt.Sprintf(
			"  IF TG_OP = 'UPDATE' THEN BEGIN %[1]s := %[2]s;\n  EXCEPTION WHEN OTHERS THEN %[1]s := true; END; END IF;\n", stale, rule.Stale))
		value, otherwise := rule.Value, column+" := NULL"
		if rule.Reverse {
			first, judge, value, otherwise = append(first, judge), "", "COALESCE("+value+", "+column+")", "NULL"
		}
		steps = append(steps, judge, fmt.Sprintf(
			"  IF %[1]s IS NULL OR %[2]s THEN BEGIN %[1]s := %[3]s;\n  EXCEPTION WHEN OTHERS THEN %[4]s; END; END IF;\n",
			column, stale, value, otherwise))
	}
	body := "\n-- " + note + "\n#variable_conflict use_column\nDECLARE dbmigrate_stale boolean[];\nBEGIN\n" +
		strings.Join(slices.Concat(first, steps), "") + "  RETURN NEW;\nEND"
	function := b.name(catalog.Name{Namespace: table.Live.Name.Namespace, Name: name}) + "()"
	return []backfill.Trigger{{Name: name, Create: append(b.triggerFunction(function, body),
		fmt.Sprintf("CREATE TRIGGER %s BEFORE INSERT OR UPDATE ON %s FOR EACH ROW "+
			"WHEN (current_setting('%s', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION %s",
			quote(name), b.name(table.Live.Name), fillingSetting, function),
	)}}
}

// triggerFunction creates one that runs as its owner and under a push's settings, so that it computes what a batch would.
func (d Dialect) triggerFunction(signature, body string) []string {
	return []string{
		// Unless it is named last, a caller's temporary schema comes first in the path.
		"SELECT set_config('search_path', current_setting('search_path') || ', pg_temp', true)",
		"CREATE OR REPLACE FUNCTION " + signature + " RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT " +
			"SET TimeZone = 'UTC' SET DateStyle = 'ISO, MDY' SET extra_float_digits = 1 SET bytea_output = 'hex' AS " + dollarQuoted(body),
		"REVOKE ALL ON FUNCTION " + signature + " FROM PUBLIC",
	}
}

// dollarQuoted picks a tag that the text does not hold.
func dollarQuoted(text string) string {
	tag := "$dbmigrate$"
	for n := 1; strings.Contains(text, tag); n++ {
		tag = fmt.Sprintf("$dbmigrate%d$", n)
	}
	return tag + text + tag
}

func (b backfiller) DropTrigger(table catalog.Name, name string) []string {
	return []string{
		"DROP TRIGGER " + quote(name) + " ON " + b.name(table),
		"DROP FUNCTION IF EXISTS " + b.name(catalog.Name{Namespace: table.Namespace, Name: name}) + "()",
	}
}
