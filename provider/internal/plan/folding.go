package plan

import (
	"maps"
	"slices"
	"strings"
)

// respellTables gives live tables the user's spelling, where the server takes no notice of case.
func (p *Plan) respellTables() {
	if !p.Live.FoldsTables {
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

// respellColumns renames a column that differs from a wanted one only in case, where the server
// takes the two for the same.
func (p *Plan) respellColumns() {
	if !p.Live.FoldsColumns {
		return
	}
	p.pairTables()
	for _, table := range p.Shared() {
		for _, from := range table.From.Columns {
			for _, to := range table.To.Columns {
				if from.Name != to.Name && strings.EqualFold(from.Name, to.Name) {
					p.renameColumn(table.From, from, to.Name)
				}
			}
		}
	}
}
