package scriptreview

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/execute"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// countStored counts what the database has now. If it fails, every loss is left uncounted.
func (r *Review) countStored(ctx context.Context, db session.Session, pace Pace) error {
	var all []Rows
	for _, f := range r.findings {
		all = append(all, f.counts...)
	}
	outcomes, err := r.count(ctx, db, all, pace)
	for i, f := range r.findings {
		for _, rows := range f.counts {
			outcome, counted := outcomes[rows]
			if !counted {
				outcome.Count = program.Uncounted
			}
			r.add(i, outcome)
		}
	}
	return err
}

// add puts an outcome towards a guard's count. Rows that were seen outweigh those that were not.
func (r *Review) add(guard int, outcome Outcome) {
	switch total := &r.Counts[guard]; {
	case outcome.Count > 0:
		*total = max(*total, 0) + outcome.Count
	case outcome.Count < 0 && *total == 0:
		*total = outcome.Count
	}
	if outcome.Err != nil && r.denied == nil && r.Unproven(guard, false) {
		denied := *failure.From(outcome.Err)
		r.denied = execute.CountDenied{Cause: denied.WithDetail("That was the count for: %s", r.Guards[guard].Description)}
	}
}

// count asks for each of the rows once.
func (r *Review) count(ctx context.Context, db session.Session, all []Rows, pace Pace) (map[Rows]Outcome, error) {
	found := map[Rows]Outcome{}
	var distinct, unevaluated, instead []Rows
	for _, rows := range all {
		if _, listed := found[rows]; !listed {
			found[rows], distinct = Outcome{}, append(distinct, rows)
		}
	}
	if len(distinct) == 0 {
		return found, nil
	}
	outcomes, err := r.dialect.Count(ctx, db, distinct, pace)
	if err != nil {
		return nil, err
	}
	for i, rows := range distinct {
		switch outcome := outcomes[i]; {
		case outcome.Err == nil, outcome.Count == program.Uncounted:
			found[rows] = outcome
		case rows.otherwise == "":
			return nil, outcome.Err
		default:
			// The new type may not exist yet, for example. Any value may then change.
			unevaluated = append(unevaluated, rows)
			rows.Where, rows.otherwise = rows.otherwise, ""
			instead = append(instead, rows)
		}
	}
	more, err := r.count(ctx, db, instead, pace)
	if err != nil {
		return nil, err
	}
	for i, rows := range unevaluated {
		found[rows] = more[instead[i]]
	}
	return found, nil
}

// Recheck is the second count for one statement, of the losses that were let through only because there was nothing to lose.
type Recheck struct {
	// Index is the statement's place in its script.
	Index int
	Hold
	guards []int
}

// Rechecks lists those that a script needs from one index up to another, in order. With evenApproved, approved losses count too.
func (r *Review) Rechecks(script string, from, to int, evenApproved bool) (all []Recheck) {
	if !r.Guarded {
		return nil
	}
	for index := from; index < to && len(r.guardsAt[script]) > 0; index++ {
		recheck, rowsOnly := Recheck{Index: index}, true
		var tables []catalog.Name
		for _, i := range r.guardsAt[script][index] {
			f := r.findings[i]
			if r.Unproven(i, evenApproved) {
				recheck.guards = append(recheck.guards, i)
			}
			for _, rows := range []*Rows{&f.recount, f.spared} {
				if rows != nil && rows.Name.Namespace != temporary && !slices.Contains(tables, rows.Name) {
					tables = append(tables, rows.Name)
				}
			}
			rowsOnly = rowsOnly && f.rowsOnly
		}
		if len(recheck.guards) > 0 {
			recheck.Hold = r.dialect.Hold(tables, rowsOnly)
			all = append(all, recheck)
		}
	}
	return all
}

// Recount brings the counts up to date. The caller has run the recheck's Lock, and then asks Admit.
func (r *Review) Recount(ctx context.Context, db session.Session, recheck Recheck) error {
	var all []Rows
	for _, i := range recheck.guards {
		if all = append(all, r.findings[i].recount); r.findings[i].spared != nil {
			all = append(all, *r.findings[i].spared)
		}
	}
	outcomes, err := r.count(ctx, db, all, Held)
	if err != nil {
		return err
	}
	for _, i := range recheck.guards {
		f := r.findings[i]
		outcome := outcomes[f.recount]
		if f.spared != nil && outcome.Count > 0 {
			outcome.Count = max(outcome.Count-max(outcomes[*f.spared].Count, 0), 0)
		}
		r.Counts[i] = 0
		r.add(i, outcome)
	}
	return nil
}

// ReadCounts reads the numbers that one query has given with commas between them.
func ReadCounts(list string) (outcomes []Outcome, err error) {
	for text := range strings.SplitSeq(list, ",") {
		count, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, Outcome{Count: count})
	}
	return outcomes, nil
}
