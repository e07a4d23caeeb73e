package scriptreview

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// vacancy is a stored table that was dropped while a copy had all its rows. If such a copy has or takes its name, the table has only
// been rebuilt, as SQLite requires for most changes. Then only what the copy lacks is lost.
type vacancy struct {
	table *table
	drop  *finding
	// copy is the one that had the rows at the time.
	copy Rows
}

// holdsAll reports whether a table that the scripts made has every stored row of another.
func (t *table) holdsAll(of *table) bool {
	for _, wanted := range of.rows {
		if !slices.ContainsFunc(t.rows, func(s share) bool { return s.origin == wanted.origin && (s.whole || !wanted.whole) }) {
			return false
		}
	}
	return t.origin == nil && !t.dropped
}

func (w *walk) leaveVacancy(t *table, drop *finding) {
	at := slices.IndexFunc(t.copies, func(other *table) bool { return other.holdsAll(t) })
	if at < 0 {
		return
	}
	for _, name := range t.names {
		w.vacancies[w.key(name)] = &vacancy{t, drop, w.currentRows(t.copies[at], "")}
	}
	for _, other := range t.copies {
		w.fillVacancy(other)
	}
}

// fillVacancy is called when a table has got a name or rows.
func (w *walk) fillVacancy(heir *table) {
	v := w.vacancies[w.key(heir.name)]
	if v == nil || v.table.origin.home != nil || !heir.holdsAll(v.table) {
		return
	}
	old, at := v.table, w.at
	heir.origin, old.origin.home, heir.names = old.origin, heir, slices.Concat(old.names, heir.names)
	v.drop.table, v.drop.name = heir, w.label(heir.name)
	if w.offline {
		// Which columns the copy lacks is not known.
		v.drop.change = "rebuild table " + v.drop.name
	} else {
		v.drop.change, v.drop.counts, v.drop.spared = "drop the rows that the new "+v.drop.name+" lacks", nil, &v.copy
	}

	w.at = v.drop.at
	for _, c := range old.columns {
		w.handOver(old, c, heir)
	}
	w.at = at

	// PostgreSQL's keys went with the table. The others' go by its name.
	for _, key := range old.referrers {
		if !w.postgres() || key.child == heir {
			key.parent, heir.referrers = heir, append(heir.referrers, key)
			key.references = w.columns(heir, sqltext.Each(key.references, func(c *column) string { return c.Name }))
		}
	}
}

// handOver finds where a rebuilt table has a column's values, and notes what is lost of them.
func (w *walk) handOver(old *table, c *column, heir *table) {
	var next *column
	var using *expression
	for _, candidate := range heir.columns {
		for _, v := range candidate.values {
			mine := slices.IndexFunc(c.values, func(own value) bool { return own.field == v.field && (v.whole || !own.whole) })
			if mine == 0 && (next == nil || w.same(candidate.Name, c.Name)) {
				if next, using = candidate, v.using; using == c.values[0].using {
					using = nil
				}
			}
		}
	}
	if next == nil && (len(c.values) == 0 || c.Generated) {
		next = w.knownColumn(heir, c.Name)
	}
	switch {
	case w.offline:
	case next == nil:
		w.discardValues(heir, old, c, "drop column", "")
	case next.Type == catalog.Type{}:
		w.alterValues(heir, old, c, c.Column, using)
	default:
		w.alterValues(heir, old, c, next.Column, using)
	}
	if next == nil || c.field == nil {
		return
	}
	next.field, c.field.home = c.field, next
	next.names = slices.Concat(c.names, next.names)
	c.names = next.names
	for i, v := range next.values {
		if v.field == c.field && len(c.values) > 0 && c.values[0].using == nil && w.onlyCasts(using, next.Type) {
			next.values[i].using = nil
		}
	}
}
