package plan

import (
	"maps"
	"slices"
	"strings"
)

// matchTableCase gives live tables the case in which the user wrote them, where the server ignores case in table names.
func (p *Plan) matchTableCase() {
	if !p.Live.CaseInsensitiveTables {
		return
	}
	spellings := map[string]string{}
	for _, old := range slices.Sorted(maps.Keys(p.options.Renames)) {
		spellings[strings.ToLower(old)] = old
	}
	for _, table := range p.Wanted.Tables {
		spellings[strings.ToLower(table.Name.Name)] = table.Name.Name
	}
	respell := func(name *string) {
		if spelling, known := spellings[strings.ToLower(*name)]; known {
			*name = spelling
		}
	}
	for _, table := range p.Live.Tables {
		respell(&table.Name.Name)
		for _, key := range table.ForeignKeys {
			respell(&key.Target.Name)
		}
	}
}

// matchColumnCase renames a column that differs from a wanted one only in case, where the server ignores case in column names.
func (p *Plan) matchColumnCase() {
	if !p.Live.CaseInsensitiveColumns {
		return
	}
	p.pairTables()
	for _, table := range p.SharedTables() {
		for _, from := range table.From.Columns {
			for _, to := range table.To.Columns {
				if from.Name != to.Name && strings.EqualFold(from.Name, to.Name) {
					p.renameColumn(table.From, from, to.Name)
				}
			}
		}
	}
}
