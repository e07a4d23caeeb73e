package mysql

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// keysLeft returns the live foreign keys that are never dropped. c is nil for a table that has no steps.
func (c *change) keysLeft(table *catalog.Table) []*catalog.ForeignKey {
	return slices.DeleteFunc(slices.Clone(table.ForeignKeys), func(key *catalog.ForeignKey) bool {
		return c != nil && slices.ContainsFunc(c.of(plan.DropForeignKey), func(step plan.Step) bool { return step.ForeignKey.From == key })
	})
}

// indexesLeft returns the indexes that a live table has after its main ALTER.
func (c *change) indexesLeft() []*catalog.Index {
	indexes := slices.Clone(c.From.Indexes)
	for _, step := range c.of(plan.DropIndex, plan.CreateIndex) {
		if step.Kind == plan.CreateIndex {
			indexes = append(indexes, step.Index.To)
		} else {
			indexes = slices.DeleteFunc(indexes, func(index *catalog.Index) bool { return index == step.Index.From })
		}
	}
	return indexes
}

// covered reports whether a foreign key on those columns could rest on one of the indexes.
func covered(columns []string, indexes []*catalog.Index) bool {
	return slices.ContainsFunc(indexes, func(index *catalog.Index) bool {
		return index.Method == "" && len(index.Keys) >= len(columns) &&
			slices.EqualFunc(index.Keys[:len(columns)], columns, func(key catalog.Key, name string) bool {
				return key.Column == name && key.Length == 0
			})
	})
}

// indexesForKeys returns those that the server would have made for the foreign keys whose index goes.
func (c *change) indexesForKeys() []*catalog.Index {
	var needed []*catalog.Index
	left := c.indexesLeft()
	for _, key := range c.keysLeft(c.From) {
		if !covered(key.Columns, slices.Concat(left, needed)) {
			needed = append(needed, &catalog.Index{Name: key.Name, Keys: wholeKeys(key.Columns)})
		}
	}
	return needed
}

// pinIndexes keeps the indexes that the server made for foreign keys and that the schema declares, as after a pull. The server
// drops such an index without a word when another can serve its key. A rename, even to the same name, makes it an ordinary one.
func (r *renderer) pinIndexes(c *change) []statement {
	if c.From == nil || c.To == nil {
		return nil
	}
	var clauses []string
	for _, index := range c.indexesLeft() {
		columns := index.Columns()
		madeForKey := slices.ContainsFunc(c.From.ForeignKeys, func(key *catalog.ForeignKey) bool {
			return slices.Equal(key.Columns, columns) && (index.Name == key.Name || strings.HasPrefix(index.Name, c.From.Column(columns[0]).OldName))
		})
		declared := slices.ContainsFunc(c.To.Indexes, func(to *catalog.Index) bool { return to != index && to.Name == index.Name })
		rivalled := slices.ContainsFunc(c.steps, func(step plan.Step) bool {
			return step.Kind == plan.CreateIndex && covered(columns, []*catalog.Index{step.Index.To}) ||
				step.Kind == plan.AddForeignKey && step.ForeignKey.To.Name != index.Name && step.ForeignKey.To.Columns[0] == columns[0]
		})
		if madeForKey && declared && rivalled && !index.Unique {
			clauses = append(clauses, "RENAME INDEX "+quote(index.Name)+" TO "+quote(index.Name))
		}
	}
	return c.alter(nil, clauses)
}
