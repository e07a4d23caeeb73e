package scriptreview

import "strings"

// settings are those that decide which table a name means, and whether a deletion cascades.
type settings struct {
	path    []string
	keysOff bool
}

// set follows a statement that changes a setting, and reports whether it is one.
func (w *walk) set(c clause, forScript bool) bool {
	local := false
	change := func(apply func(*settings)) {
		if apply(&w.now); !local {
			apply(&w.afterTransaction)
		}
		if !local && !forScript {
			apply(&w.afterScript)
		}
	}
	setPath := func(path []string) {
		w.scope.Namespaces = append(w.scope.Namespaces, path...)
		change(func(s *settings) { s.path = path })
	}
	switch {
	case c.take("USE"):
		setPath([]string{c.name()})
	case c.take("RESET SEARCH_PATH", "RESET ALL"):
		setPath(w.defaultPath)
	case c.take("PRAGMA FOREIGN_KEYS ="):
		change(func(s *settings) { s.keysOff = c.starts("OFF") })
	case c.take("SELECT SET_CONFIG", "SELECT PG_CATALOG . SET_CONFIG"):
		arguments := c.group().items()
		if len(arguments) != 3 || !strings.EqualFold(arguments[0].name(), "search_path") {
			break
		}
		if local = arguments[2].starts("TRUE"); len(arguments[1]) == 1 {
			setPath(w.readPath(w.syntax.List(arguments[1].name())))
		} else {
			w.cannotJudge("a computed search_path")
		}
	case c.starts("SET STATEMENT"), !c.take("SET"):
		return false
	case w.mysql():
		for _, item := range c.items() {
			if item.skip("@", "SESSION", "LOCAL", "."); item.take("FOREIGN_KEY_CHECKS") {
				item.skip(":", "=")
				change(func(s *settings) { s.keysOff = len(item) == 1 && (item[0].Text == "0" || item.starts("OFF", "FALSE")) })
			}
		}
	default:
		local = c.take("LOCAL")
		if c.take("SESSION"); c.take("SCHEMA") || strings.EqualFold(c.name(), "search_path") && c.take("TO", "=") {
			setPath(w.readPath(c))
		}
	}
	return true
}

func (w *walk) readPath(c clause) (path []string) {
	if c.starts("DEFAULT") {
		return w.defaultPath
	}
	for _, name := range c.names() {
		if name == "$user" {
			name = w.user
		}
		if name != "" && name != "pg_catalog" {
			path = append(path, name)
		}
	}
	return path
}
