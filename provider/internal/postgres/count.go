package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/execute"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// counter writes the queries that count the rows at risk. They run before the plan's renames, so they use the old names.
type counter struct {
	Dialect
	plan *plan.Plan
}

// count writes a hazard's query. With row_security off, the server raises an error where a policy would silently hide rows.
func (c counter) count(hazard plan.Hazard) program.Count {
	count := program.Count{Setup: []string{"SET LOCAL row_security = off"}, SQL: c.query(hazard)}
	for _, table := range withForcedRowSecurity(hazard.Step.Table.From, hazard.Step.Target.From) {
		count.Setup = append(count.Setup, liftRowSecurity(c.name(table.OldName)))
	}
	if hazard.Risk == plan.AlteredValues {
		// If the type comes with an extension that is not installed yet, any value may change.
		count.Fallback = c.query(plan.Hazard{Risk: plan.RemadeValues, Step: hazard.Step})
	}
	return count
}

// Count implements execute.Server.
func (s server) Count(ctx context.Context, db session.Session, guards []program.Guard) ([]int64, error) {
	outcomes, err := runCounts(ctx, db, guards)
	if err != nil {
		return nil, err
	}
	counts := make([]int64, len(guards))
	var denied error
	for i, outcome := range outcomes {
		guard := guards[i]
		switch {
		case outcome.rejected == nil:
			counts[i], err = strconv.ParseInt(outcome.rows.Value(), 10, 64)
		case outcome.denied():
			if counts[i] = program.Uncounted; guard.Risk.Loses() && denied == nil {
				denied = execute.CountDenied{Cause: outcome.err}
			}
		case !guard.Risk.Loses():
			// The count failed, but the statement checks the same thing, and fails without losing anything.
		case guard.Risk == plan.AlteredValues && (outcome.rejected.State[:2] == "22" || outcome.rejected.State[:2] == "23"):
			counts[i] = program.Some
		case guard.Count.Fallback != "" && outcome.rejected.State == "42704":
			guard.Count = program.Count{Setup: guard.Count.Setup, SQL: guard.Count.Fallback}
			var all []int64
			if all, err = s.Count(ctx, db, []program.Guard{guard}); err == nil {
				counts[i] = all[0]
			}
		default:
			err = outcome.err
		}
		if err != nil {
			return nil, err
		}
	}
	return counts, denied
}

// runCounts runs each guard's query. Only guards with the same setup share a savepoint, so a setup that locks a table holds the
// lock only during that table's counts.
func runCounts(ctx context.Context, db session.Session, guards []program.Guard) ([]dryRunResult, error) {
	var outcomes []dryRunResult
	for len(guards) > 0 {
		setup := guards[0].Count.Setup
		var queries []string
		// A count keeps its locks until its savepoint is rolled back, and the server has room for only so many.
		for len(guards) > 0 && len(queries) < fewLocks/5 && slices.Equal(guards[0].Count.Setup, setup) {
			queries, guards = append(queries, guards[0].Count.SQL), guards[1:]
		}
		more, err := dryRun(ctx, db, setup, queries)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, more...)
	}
	return outcomes, nil
}

const zeroCount = "SELECT '0'"

func (c counter) query(hazard plan.Hazard) string {
	step := hazard.Step
	only := sqltext.If(step.Kind == plan.DropColumn && plan.HasManagedChildren(step.Table.From), "ONLY ")
	where := func(condition string) string {
		return "SELECT count(*)::text FROM " + only + c.name(step.Table.From.OldName) + " WHERE " + condition
	}
	from, to := step.Column.From, step.Column.To
	switch hazard.Risk {
	case plan.DroppedRows:
		return where("true")
	case plan.DroppedValues, plan.RemadeValues:
		// IS NOT NULL would be false of a composite value with one empty field.
		return where("num_nonnulls(" + quote(from.OldName) + ") = 1")
	case plan.AlteredValues:
		value, current := quote(from.OldName), from.Type
		if familyOf(to.Type) == textFamily {
			value, current = c.afterValueRenames(from)
		}
		return where(c.castChanges(value, current, to.Type))
	case plan.RejectedValues:
		value, accepted := quote(from.OldName), "ARRAY["+sqltext.List(c.plan.AcceptedValues(from.Type, to.Type), literal)+"]::text[]"
		if from.Type.List {
			return where("EXISTS (SELECT FROM unnest(" +
				value + "::text[]) item WHERE item IS NOT NULL AND item <> ALL (" + accepted + "))")
		}
		return where(value + " IS NOT NULL AND (" + c.cast(value, from.Type, plainText(from.Type)) +
			" = ANY (" + accepted + ")) IS NOT TRUE")
	case plan.MissingValues:
		if from == nil || step.Conversion == plan.Remake {
			return where("true")
		}
		return where("num_nulls(" + quote(from.OldName) + ") = 1")
	case plan.Duplicates:
		return c.duplicates(step.Table, step.Index.To)
	case plan.Violations:
		return c.violations(step.Table, step.Check.To)
	default:
		return c.orphans(step)
	}
}

// afterValueRenames is a column's value and type once the plan has renamed the values of its enum.
func (c counter) afterValueRenames(column *catalog.Column) (string, catalog.Type) {
	stored := quote(column.OldName) + "::text[]"
	if !column.Type.List {
		stored = "ARRAY[" + quote(column.OldName) + "::text]"
	}
	labels := stored
	for _, step := range c.plan.Steps {
		if step.Kind == plan.RenameEnumValue && step.Enum.From.Name == column.Type.Enum {
			labels = fmt.Sprintf("array_replace(%s, %s, %s)", labels, literal(step.Old.Name), literal(step.New.Name))
		}
	}
	if labels == stored {
		return quote(column.OldName), column.Type
	}
	return "(" + labels + ")" + sqltext.If(!column.Type.List, "[1]"), plainText(column.Type)
}

// plainText is the type to cast to in place of an enum, which may not exist yet. A JSON string is cast to an enum without its quotes.
func plainText(from catalog.Type) catalog.Type {
	if familyOf(from) == jsonFamily {
		return catalog.Type{Name: "text", Raw: true}
	}
	return catalog.Type{Name: "TEXT", List: from.List}
}

func (c counter) duplicates(table plan.Pair[catalog.Table], index *catalog.Index) string {
	columns := slices.DeleteFunc(index.Columns(), func(name string) bool { return name == "" })
	for _, column := range table.To.Columns {
		if inPredicate(index, column) && !slices.Contains(columns, column.Name) {
			columns = append(columns, column.Name)
		}
	}
	rows, known := c.rowsAfterPush(table, columns, index.Where+index.Expression == "")
	if !known {
		return zeroCount
	}
	keys := cmp.Or(index.Expression, quoteAll(index.Columns()))
	return fmt.Sprintf("SELECT coalesce(sum(n), 0)::text FROM (SELECT count(*) AS n FROM %s t "+
		"WHERE num_nulls(%s) = 0%s GROUP BY %s HAVING count(*) > 1) groups",
		rows, keys, sqltext.If(index.Where != "", " AND ("+index.Where+")"), keys)
}

func (c counter) violations(table plan.Pair[catalog.Table], check *catalog.Check) string {
	rows, known := c.rowsAfterPush(table, check.Columns, false)
	if !known {
		return zeroCount
	}
	return "SELECT count(*)::text FROM " + rows + " " + quote(table.To.Name.Name) + " WHERE (" + check.Expression + ") IS FALSE"
}

func (c counter) orphans(step plan.Step) string {
	key := step.ForeignKey.To
	children, known := c.rowsAfterPush(step.Table, key.Columns, true)
	if !known {
		return zeroCount
	}
	query := "SELECT count(*)::text FROM " + children + " child WHERE num_nulls(" + quoteAll(key.Columns) + ") = 0"
	if step.Target.From == nil {
		return query
	}
	parents, known := c.rowsAfterPush(step.Target, key.References, true)
	if !known {
		return zeroCount
	}
	matches := make([]string, len(key.Columns))
	for i, column := range key.Columns {
		parent, child := "parent."+quote(key.References[i]), "child."+quote(column)
		if t := step.Target.To.Column(key.References[i]).Type; t.Name == "CITEXT" && !t.List {
			parent, child = "lower("+parent+"::text)", "lower("+child+"::text)"
		}
		matches[i] = parent + " = " + child
	}
	return query + " AND NOT EXISTS (SELECT FROM " + parents + " parent WHERE " + strings.Join(matches, " AND ") + ")"
}

// rowsAfterPush is a subquery for the columns as they will be after the push. It reports false if that depends on a default
// that cannot be evaluated without side effects, such as nextval.
func (c counter) rowsAfterPush(table plan.Pair[catalog.Table], columns []string, enumsAsText bool) (string, bool) {
	values := make([]string, len(columns))
	for i, name := range columns {
		from, to := table.From.Column(name), table.To.Column(name)
		target := to.Type
		if target.IsEnum() && (enumsAsText || from == nil || c.plan.Conversion(from) != plan.Unchanged) {
			target = catalog.Type{Name: "TEXT", List: target.List}
		}
		switch source := c.plan.SourceOf(table, name); {
		case source == plan.CastValue && target.Name == "CITEXT" && !target.List:
			values[i] = "lower(" + quote(from.OldName) + "::text)"
		case source == plan.CastValue:
			values[i] = c.cast(quote(from.OldName), from.Type, target)
		case source == plan.StoredValue:
			values[i] = quote(from.OldName) + sqltext.If(target != to.Type, "::"+c.Spell(target))
		case source == plan.DefaultValue && (to.Constant || isNow(to.Default)):
			values[i] = "(" + to.Default + ")::" + c.Spell(target)
		case source == plan.NullValue:
			values[i] = "NULL::" + c.Spell(target)
		default:
			return "", false
		}
		values[i] += " AS " + quote(name)
	}
	// Unique indexes and foreign keys cover the rows of partitions, but not those of child tables.
	return "(SELECT " + strings.Join(values, ", ") +
		" FROM " + sqltext.If(!tableDetails(table.From).partitioned, "ONLY ") + c.name(table.From.OldName) + ")", true
}
