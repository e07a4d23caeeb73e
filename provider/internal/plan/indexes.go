package plan

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

type tableIndex struct {
	table catalog.Name
	index string
}

// match pairs wanted with live objects of the same shape, preferring those whose names agree too.
// It returns a pair for each wanted object, and the live ones left over.
func match[T any](live, wanted []*T, name func(*T) string, same func(from, to *T) bool) ([]Pair[T], []*T) {
	pairs, left := make([]Pair[T], len(wanted)), slices.Clone(live)
	for _, byName := range []bool{true, false} {
		for n, to := range wanted {
			pairs[n].To = to
			if pairs[n].From != nil {
				continue
			}
			i := slices.IndexFunc(left, func(from *T) bool { return (!byName || name(from) == name(to)) && same(from, to) })
			if i >= 0 {
				pairs[n].From = left[i]
				left = slices.Delete(left, i, i+1)
			}
		}
	}
	return pairs, left
}

func (p *Plan) diffIndexes(table Pair[catalog.Table], dropped map[tableIndex]bool) {
	// The server stores a predicate with casts to its columns' types, so a partial index is created again when a type changes.
	retyped := slices.ContainsFunc(table.From.Columns, func(c *catalog.Column) bool { return p.conversions[c] >= Cast })
	pairs, left := match(table.From.Indexes, table.To.Indexes, func(i *catalog.Index) string { return i.Name },
		func(from, to *catalog.Index) bool {
			if hasOldDefaultName(table.From, from, to) {
				renamed := *from
				renamed.Name = to.Name
				from = &renamed
			}
			return sameIndex(from, to) && !p.coversRemadeColumn(table.From, from) && (from.Where+from.Expression == "" || !retyped || from.HandMade)
		})
	needed := map[string]bool{}
	for _, pair := range pairs {
		needed[pair.To.Name] = true
		switch {
		case pair.From == nil:
			p.add(Step{Kind: CreateIndex, Table: table, Index: pair})
		case pair.From.Name != pair.To.Name:
			p.add(Step{
				Kind: RenameIndex, Table: table, Index: pair, Old: catalog.Name{Name: pair.From.Name},
				New: catalog.Name{Name: pair.To.Name},
			})
		}
		if pair.From != nil && pair.To.Constraint && !pair.From.Constraint {
			p.add(Step{Kind: AttachIndex, Table: table, Index: pair})
		}
	}
	for _, index := range left {
		if needed[index.Name] || !p.indexStays(table, index) && !uniqueOmittedByPull(index, pairs) {
			dropped[tableIndex{table.From.Name, index.Name}] = true
			p.add(Step{Kind: DropIndex, Table: table, Index: Pair[catalog.Index]{From: index}})
		}
	}
}

// SameName reports whether a live index has the wanted one's name, or the name that it would have had before this plan's renames.
func SameName(table *catalog.Table, from, to *catalog.Index) bool {
	return from.Name == to.Name || hasOldDefaultName(table, from, to)
}

// hasOldDefaultName reports whether a live index has Prisma's default name for the table's and columns' names before the renames.
func hasOldDefaultName(table *catalog.Table, from, to *catalog.Index) bool {
	parts := []string{table.OldName.Name}
	for _, name := range append(from.Columns(), from.Included...) {
		if column := table.Column(name); column != nil {
			parts = append(parts, column.OldName)
		}
	}
	suffix, found := strings.CutPrefix(from.Name, strings.Join(parts, "_"))
	return found && (suffix == "_key" || suffix == "_idx") && strings.HasSuffix(to.Name, suffix)
}

// HandMade reports whether a live index is one that the schema could not have declared.
func (p *Plan) HandMade(index *catalog.Index) bool {
	return !index.Primary && (index.HandMade || index.Where != "" && !p.Wanted.PartialIndexes)
}

// indexStays reports whether a live index that the schema does not declare is kept.
func (p *Plan) indexStays(table Pair[catalog.Table], index *catalog.Index) bool {
	// A pull leaves out a primary key that is WITHOUT OVERLAPS.
	if p.HandMade(index) || index.Exclusion && !slices.ContainsFunc(table.To.Indexes, func(to *catalog.Index) bool { return to.Primary }) {
		return true
	}
	if index.Primary || index.Invalid {
		return false
	}
	if p.servesForeignKey(table, index) {
		return true
	}
	stays := false
	for _, name := range index.Columns() {
		column := table.From.Column(name)
		if column == nil || table.To.Column(name) != nil || !column.Generated && !p.options.KeepRemoved {
			continue
		}
		// The application no longer writes this column, so every new row would get the same default and break the unique index.
		if index.Unique && column.Constant {
			return false
		}
		stays = true
	}
	return stays
}

func sameIndex(from, to *catalog.Index) bool {
	// A hand-made index matches a declared one only if their names agree too, as they do after `prisma db pull`.
	if from.Invalid || from.HandMade && !from.Primary && from.Name != to.Name {
		return false
	}
	if from.Primary != to.Primary || from.Unique != to.Unique || from.Where != to.Where {
		return false
	}
	// A unique index can become a constraint's, but a constraint does not give its index back.
	if from.Expression != to.Expression || from.Options != to.Options || from.Constraint && !to.Constraint {
		return false
	}
	if from.UnknownMethod && to.Method == "" {
		return slices.Equal(from.Columns(), to.Columns())
	}
	return from.Method == to.Method && slices.EqualFunc(from.Keys, to.Keys, func(a, b catalog.Key) bool {
		return a.Column == b.Column && a.Descending == b.Descending && a.Length == b.Length &&
			(a.Class == b.Class || a.DefaultClass && b.Class == "")
	})
}

// HelperPrefix starts the name of every temporary object that a push creates.
const HelperPrefix = "dbmigrate_"

// NewHelperPrefix starts the name of an index or a check that is built ahead of its time.
const NewHelperPrefix = HelperPrefix + "new_"

// temporaryName is a short name for an object to have while another needs its own.
func temporaryName(name string) string {
	return fmt.Sprintf(HelperPrefix+"old_%.6x", sha256.Sum256([]byte(name)))
}

// breakRenameCycles lets objects of one kind swap names. An object whose old name another needs first moves to a temporary name.
func (p *Plan) breakRenameCycles(kind Kind) {
	needed := map[string]bool{}
	for _, step := range p.Steps {
		if step.Kind == kind {
			needed[step.New.Name] = true
		}
	}
	var first []Step
	for i, step := range p.Steps {
		if step.Kind == kind && needed[step.Old.Name] {
			step.New.Name = temporaryName(step.Old.Name)
			p.Steps[i].Old = step.New
			first = append(first, step)
		}
	}
	p.Steps = append(first, p.Steps...)
}
