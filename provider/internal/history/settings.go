package history

import (
	"maps"
	"slices"
)

// withSettings adds to a list of settings, and leaves out those that later ones make void. Each transaction repeats the
// list, so it must not grow with the number of scripts. The list that it is given stays as it is.
func withSettings(list []Statement, more ...Statement) []Statement {
	if len(more) == 0 {
		return list
	}
	var kept []Statement
	// later has the settings that are made further on, and says of each whether it sets the role.
	later := map[string]bool{}
	for _, setting := range slices.Backward(slices.Concat(list, more)) {
		if _, void := later[setting.Setting]; void {
			continue
		}
		kept = append(kept, setting)
		if setting.Setting == "" {
			// It may read any earlier setting.
			clear(later)
			continue
		}
		if !setting.Authorizes {
			maps.DeleteFunc(later, func(_ string, authorizes bool) bool { return authorizes })
		}
		later[setting.Setting] = setting.Authorizes
	}
	slices.Reverse(kept)
	return kept
}
