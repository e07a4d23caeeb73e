package backfill

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/keyset"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// Survey is what the expressions make of the rows as they are.
type Survey struct {
	// Pending says that a column has yet to be added or filled, and Rows is about how many rows that concerns.
	Pending bool
	Rows    int64
	// Unfilled, if set, is the failure of a required column that an expression leaves NULL.
	Unfilled error
	Warnings []advice.Text
}

// Survey computes each expression for every row that needs it, and writes nothing. A row on which one fails is an error.
// functions are those that the push may create or replace before it fills the rows.
func (t Table) Survey(ctx context.Context, db session.Session, phase plan.Phase, functions []string) (Survey, error) {
	var s Survey
	for _, e := range t.toFill(phase) {
		s.Pending = s.Pending || t.Live.Column(e.Column) == nil
		if err := t.survey(ctx, db, e, slices.ContainsFunc(functions, func(name string) bool { return t.names(e, name) }), &s); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (t Table) survey(ctx context.Context, db session.Session, e entry, callsDeclared bool, s *Survey) error {
	empty, value := t.syntax.Quote(e.Column)+" IS NULL", t.value(e, t.typeToday(t.whileFilled(e.Column)))
	// Values that the plan has yet to add are read as NULL, so the rows can say nothing of an expression that uses them.
	// Nor can they of one that calls a function which may be about to change.
	foreseeable := !callsDeclared && !slices.ContainsFunc(t.sources(e), func(c *catalog.Column) bool { return t.Live.Column(c.Name) == nil })
	count := func(value, condition string) (counts []int64, err error) {
		rows, err := t.dialect.Try(ctx, db, t.Live, fmt.Sprintf("SELECT %s AS c0, %s AS c1 FROM %s WHERE %s",
			t.syntax.Text("count(*)"), t.syntax.Text("count("+value+")"), t.rowsToday(), condition))
		if err != nil {
			return nil, err
		}
		scanned, err := session.Scan[struct{ Empty, Fillable int64 }](rows)
		return []int64{scanned[0].Empty, scanned[0].Fillable}, err
	}
	if _, err := count(value, "1 = 0"); err != nil {
		counts, uncounted := count("1", empty)
		switch {
		case session.Rejection(err) == nil || uncounted != nil:
			return cmp.Or(uncounted, err)
		case callsDeclared || t.namesWhatIsToCome(e):
			s.Pending, s.Rows = s.Pending || counts[0] > 0, max(s.Rows, counts[0])
			return nil
		case t.Live.Column(e.Column) != nil && counts[0] == 0:
			// The entry has outlived the columns that it read.
			return nil
		}
		return failure.New(failure.Permanent, "", "backfill: the server rejects the expression for %s: %s",
			t.label(e.Column), failure.From(err).Message).
			WithHint("It is SQL over one row of the table, with the database's names, such as %s.", t.syntax.Quote(t.Live.Columns[0].Name))
	}
	if callsDeclared && t.Live.Column(e.Column) != nil && len(t.Live.Helpers) > 0 {
		// The function came with the trigger, so a finished backfill can be seen to be finished.
		foreseeable = true
	}
	counts, err := count(sqltext.If(foreseeable, value)+sqltext.If(!foreseeable, "1"), empty)
	if errors.Is(err, ErrWrites) {
		counts, err = count("1", empty)
	}
	if session.Rejection(err) != nil {
		return t.failingRow(ctx, db, e, err, func(within string) error {
			_, err := count(value, empty+" AND "+within)
			return err
		})
	} else if err != nil {
		return err
	}
	s.Pending, s.Rows = s.Pending || counts[1] > 0, max(s.Rows, counts[1])
	if unfilled := counts[0] - counts[1]; unfilled > 0 && t.required(e) && s.Unfilled == nil {
		at, err := t.seek(ctx, db, empty+" AND "+value+" IS NULL", 0)
		s.Unfilled = failure.New(failure.Permanent, "", "backfill: %s is required, but its expression gives NULL for %s, such as %s",
			t.label(e.Column), program.Counted(unfilled, "row"), t.Key().Describe(at)).
			WithHint("Give those rows a value, as with COALESCE. Nothing has been dropped.")
		return err
	}
	return nil
}

// ErrWrites is Try's answer for a query that would change something, as nextval does.
var ErrWrites = errors.New("the query is not read-only")

// failingRow looks for the row behind the server's rejection, range by range.
func (t Table) failingRow(ctx context.Context, db session.Session, e entry, cause error, try func(within string) error) error {
	key := t.Key()
	first, err := t.seek(ctx, db, "1 = 1", 0)
	if err == nil {
		err = keyset.Walk(first, func(from keyset.Position, size int) (keyset.Position, time.Duration, error) {
			next, err := t.seek(ctx, db, key.Within(keyset.Range{From: from}), size)
			if err == nil {
				err = try(key.Within(keyset.Range{From: from, Before: next}))
			}
			return next, 0, err
		})
	}
	failed, found := errors.AsType[keyset.RowError](err)
	if found {
		cause = failed.Cause
	} else if err != nil && session.Rejection(err) == nil {
		return err
	}
	return failure.New(failure.Permanent, "", "backfill: the expression for %s fails on %s: %s",
		t.label(e.Column), key.Describe(failed.At), keyset.Objection(cause)).WithHint(rowHint)
}

func (t Table) seek(ctx context.Context, db session.Session, condition string, skip int) (keyset.Position, error) {
	if len(t.Key().Columns) == 0 {
		return nil, nil
	}
	rows, err := t.dialect.Try(ctx, db, t.Live, t.Key().Seek(t.rowsToday(), condition, skip))
	return keyset.Found(rows), err
}

// rowsToday is the table before the plan has run, under the names and with the columns that it has while it is filled.
func (t Table) rowsToday() string {
	columns := sqltext.List(t.columns(), func(c *catalog.Column) string {
		if t.Live.Column(c.Name) == nil {
			return t.syntax.Cast("NULL", t.typeToday(c)) + " AS " + t.syntax.Quote(c.Name)
		}
		return t.syntax.Quote(c.OldName) + " AS " + t.syntax.Quote(c.Name)
	})
	return fmt.Sprintf("(SELECT %s FROM %s) %s", columns, t.syntax.Table(t.Live.OldName), t.syntax.Quote(t.Live.Name.Name))
}

// namesWhatIsToCome reports whether the expression may use something that the plan creates or renames outside the table.
func (t Table) namesWhatIsToCome(e entry) bool {
	return slices.ContainsFunc(t.plan.Steps, func(step plan.Step) bool {
		switch {
		case step.Kind == plan.CreateExtension:
			return true
		case step.Enum.To != nil:
			return t.names(e, step.Enum.To.Name.Name)
		case step.Table.From == t.Live:
			return false
		case step.Kind.Renames():
			return t.names(e, step.New.Name)
		}
		return step.Kind == plan.CreateTable && t.names(e, step.Table.To.Name.Name) ||
			step.Kind == plan.AddColumn && t.names(e, step.Table.To.Name.Name) && t.names(e, step.Column.To.Name)
	})
}
