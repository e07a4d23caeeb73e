package catalog

import "slices"

// Clone copies a wanted catalog. A plan adjusts its copy to one live database, and the original stays fit for the next attempt.
func (d *Database) Clone() *Database {
	clone := *d
	clone.Enums, clone.Tables = cloneEach(d.Enums), cloneEach(d.Tables)
	for _, enum := range clone.Enums {
		enum.Values = slices.Clone(enum.Values)
	}
	for _, table := range clone.Tables {
		table.Columns, table.Indexes, table.ForeignKeys = cloneEach(table.Columns), cloneEach(table.Indexes), cloneEach(table.ForeignKeys)
		table.Checks, table.Policies = cloneEach(table.Checks), cloneEach(table.Policies)
	}
	return &clone
}

func cloneEach[T any](objects []*T) []*T {
	values, clones := make([]T, len(objects)), make([]*T, len(objects))
	for i, object := range objects {
		values[i], clones[i] = *object, &values[i]
	}
	return clones
}
