package objectsync

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/objects"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// Functions names those of the files, which a backfill's expression may call before they exist.
func (d Dialect) Functions() (names []string) {
	for _, o := range d.Wanted {
		if o.Kind == objects.Function {
			names = append(names, o.Name.Name)
		}
	}
	return names
}

// forBackfills narrows the objects, in a plan that only prepares backfills, to the functions that those call, the bodies that its
// renames would break, and the views that read a copy which it drops. Any other object may need a table or a column that comes
// only after the rows are filled.
func (d Dialect) forBackfills(p *plan.Plan) Dialect {
	if len(p.Backfills) == 0 {
		return d
	}
	needed, texts := map[string]bool{}, slices.Clone(p.Backfills)
	holding := d.viewsOfCopies(p)
	for _, o := range d.Wanted {
		renamed := func(step plan.Step) bool { return step.Kind.Renames() && mentions(o.SQL, step.New.Name) }
		if holding[o] || d.keptAsText(o) && slices.ContainsFunc(p.Steps, renamed) {
			needed[o.Key()], texts = true, append(texts, o.SQL)
		}
	}
	for ; len(texts) > 0; texts = texts[1:] {
		for _, o := range d.Wanted {
			if o.Kind == objects.Function && !needed[o.Key()] && mentions(texts[0], o.Name.Name) {
				needed[o.Key()], texts = true, append(texts, o.SQL)
			}
		}
	}
	unneeded := func(o *objects.Object) bool { return !needed[o.Key()] && o.Kind != objects.Schema }
	d.Wanted, d.Previous = slices.DeleteFunc(slices.Clone(d.Wanted), unneeded), slices.DeleteFunc(slices.Clone(d.Previous), unneeded)
	return d
}

// viewsOfCopies finds the live views whose SELECT * has a copy that the plan drops, from its table or from another such view.
func (d Dialect) viewsOfCopies(p *plan.Plan) map[*objects.Object]bool {
	var relations []string
	for table := range endedCopies(p) {
		relations = append(relations, table.Name.Name)
	}
	if len(relations) == 0 {
		return nil
	}
	candidates := map[*objects.Object]func(string) bool{}
	for _, o := range d.Wanted {
		if o.Kind.IsView() && p.Live.OtherRelations[o.Name] != "" && o.SelectsAll() {
			candidates[o] = o.Names()
		}
	}
	views := map[*objects.Object]bool{}
	for ; len(relations) > 0; relations = relations[1:] {
		for o, names := range candidates {
			if !views[o] && names(relations[0]) {
				views[o], relations = true, append(relations, o.Name.Name)
			}
		}
	}
	return views
}

func mentions(sql, name string) bool {
	return strings.Contains(strings.ToLower(sql), strings.ToLower(name))
}

// keptAsText reports whether a write may run an object that the server does not carry a rename into. PostgreSQL checks a body in SQL
// when it is created, and such a function cannot be a trigger's.
func (d Dialect) keptAsText(o *objects.Object) bool {
	if d.Backfill().Syntax().Scanner == sqlscan.MySQL {
		return o.Kind == objects.Trigger || o.Kind.IsRoutine()
	}
	return o.Kind.IsRoutine() && sqlscan.Mentions(o.SQL, "plpgsql")
}
