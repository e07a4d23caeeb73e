package history

import (
	"maps"
	"slices"
)

// withSettings adds to a list of settings, and leaves out those that later ones replace. Each transaction repeats the
// list, so it must not grow with the number of scripts. The list that it is given stays as it is.
func withSettings(list []Statement, more ...Statement) []Statement {
	if len(more) == 0 {
		return list
	}
	var kept []Statement
	// later has the settings that are made further on, and says of each whether it sets the role.
	later := map[string]bool{}
	for _, setting := range slices.Backward(slices.Concat(list, more)) {
		if _, replaced := later[setting.Setting]; replaced {
			continue
		}
		kept = append(kept, setting)
		if setting.Setting == "" {
			// Its value is computed, and may depend on any earlier setting.
			clear(later)
			continue
		}
		if !setting.SetsRole {
			// It may need the role that was set before it, so a later change of role does not replace that one.
			maps.DeleteFunc(later, func(_ string, setsRole bool) bool { return setsRole })
		}
		later[setting.Setting] = setting.SetsRole
	}
	slices.Reverse(kept)
	return kept
}
