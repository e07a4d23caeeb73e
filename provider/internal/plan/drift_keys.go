package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

func (m *merger) keepIndex(step Step, wanted *catalog.Table) {
	from, to := step.Index.From, step.Index.To
	if wanted == nil || step.Table.From == nil || from != nil && (from.Invalid || strings.HasPrefix(from.Name, HelperPrefix)) {
		return
	}
	same := func(a, b *catalog.Index) bool {
		return a != nil && b != nil && (a.Name == b.Name || a.Primary && b.Primary)
	}
	if m.edits(wanted.Name, func(s Step) bool {
		// InnoDB makes an index for a foreign key by itself, and that index goes with the key.
		if key := s.ForeignKey.From; m.Wanted.StrictForeignKeys && to == nil && key != nil && slices.Equal(key.Columns, from.Columns()) {
			return true
		}
		return same(s.Index.To, cmp.Or(to, from)) || same(s.Index.From, from) || s.Kind == CreateTable && cmp.Or(to, from).Primary
	}) {
		return
	}
	// An invalid index is the edit's own, from a build that was interrupted.
	if to != nil && !slices.ContainsFunc(step.Table.From.Indexes, func(i *catalog.Index) bool { return i.Invalid && same(i, to) }) {
		wanted.Indexes = slices.DeleteFunc(wanted.Indexes, func(index *catalog.Index) bool { return same(index, to) && !m.adopted[index] })
	}
	if from != nil {
		kept := new(*from)
		m.adopted[kept], wanted.Indexes = true, append(wanted.Indexes, kept)
	}
}

func (m *merger) keepForeignKey(step Step, wanted *catalog.Table) {
	from, to := step.ForeignKey.From, step.ForeignKey.To
	if wanted == nil || step.Table.From == nil || from != nil && from.ValidationPending || m.edits(wanted.Name, func(s Step) bool {
		edited := cmp.Or(s.ForeignKey.To, s.ForeignKey.From)
		return edited != nil && sameReference(edited, cmp.Or(to, from))
	}) {
		return
	}
	if to != nil {
		wanted.ForeignKeys = slices.DeleteFunc(wanted.ForeignKeys, func(key *catalog.ForeignKey) bool {
			return key.Name == to.Name && !m.adopted[key]
		})
	}
	// A key that is added again has been kept at its drop.
	if from != nil && step.Kind != AddForeignKey {
		kept := new(*from)
		m.adopted[kept], wanted.ForeignKeys = true, append(wanted.ForeignKeys, kept)
	}
}

// dropUnsupportedKeys takes out the indexes and foreign keys whose columns will not exist. One that was made by hand goes with a
// column that the edit drops. One that the edit adds is a conflict.
func (m *merger) dropUnsupportedKeys() {
	has := func(name catalog.Name, columns []string) bool {
		pair := m.Table(name)
		if pair.To == nil {
			return pair.From != nil && (pair.From.Unmanaged || m.options.KeepRemoved) || pair.From == nil && m.edit.Table(name).From == nil
		}
		return !slices.ContainsFunc(columns, func(column string) bool { return column != "" && pair.To.Column(column) == nil })
	}
	for _, table := range m.Wanted.Tables {
		unsupported := func(key any, name string, supported bool) bool {
			if !supported && !m.adopted[key] {
				m.conflict("%s needs a table or a column that has been dropped", Object{table.Name, name})
			}
			return !supported
		}
		table.Indexes = slices.DeleteFunc(table.Indexes, func(i *catalog.Index) bool {
			return unsupported(i, i.Name, has(table.Name, i.Columns()))
		})
		table.Checks = slices.DeleteFunc(table.Checks, func(c *catalog.Check) bool { return unsupported(c, c.Name, has(table.Name, c.Columns)) })
		table.ForeignKeys = slices.DeleteFunc(table.ForeignKeys, func(k *catalog.ForeignKey) bool {
			return unsupported(k, k.Name, has(table.Name, k.Columns) && has(k.Target, k.References))
		})
	}
}
