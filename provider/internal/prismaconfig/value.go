package prismaconfig

// value is what is known of a JavaScript value: nil for undefined and null, a string, or one of the types below.
type value any

type (
	unknown struct{}
	// reference is something in a package or among the globals, by its dotted name, such as "path.join".
	reference string
	// fileURL is a file: URL, as its path.
	fileURL string

	list struct {
		items []value
		// escaped says that code which was not followed could have changed it.
		escaped bool
	}

	object struct {
		fields map[string]value
		// open says that it may have other fields.
		open, escaped bool
	}
)

func newObject() *object { return &object{fields: map[string]value{}} }

func (o *object) has(key string) bool {
	_, found := o.fields[key]
	return found
}

func (o *object) set(key string, v value) {
	if o.escaped {
		v = escape(v)
	}
	o.fields[key] = v
}

// spread copies the fields of another value, as {...from} does.
func (o *object) spread(from value) {
	other, known := from.(*object)
	if from != nil && (!known || other.open) {
		o.open = true
		for key := range o.fields {
			o.fields[key] = unknown{}
		}
	}
	if known {
		for key, field := range other.fields {
			o.set(key, field)
		}
	}
}

func member(of value, key string) value {
	switch of := of.(type) {
	case nil:
		return nil
	case *object:
		if of.has(key) || !of.open {
			return of.fields[key]
		}
	case reference:
		if key == "default" || key == "posix" {
			return of
		}
		return of + "." + reference(key)
	case fileURL:
		if key == "pathname" {
			return string(of)
		}
	}
	return unknown{}
}

// defaultExport is that of an ES module, or all of a CommonJS module's exports.
func defaultExport(exports value) value {
	if o, ok := exports.(*object); ok && o.has("default") {
		return o.fields["default"]
	}
	return exports
}

// escape forgets what an object or a list holds, wherever else it is used. An object keeps its keys, which show what the file sets.
func escape(v value) value {
	switch v := v.(type) {
	case *list:
		items := v.items
		v.items, v.escaped = nil, true
		for _, item := range items {
			escape(item)
		}
	case *object:
		if !v.escaped {
			v.open, v.escaped = true, true
			for key, field := range v.fields {
				v.fields[key] = escape(field)
			}
		}
	}
	return unknown{}
}

// either is what holds of a value that is one of the two. So `...(url ? { datasource } : {})` leaves the other settings known.
func either(a, b value) value {
	if a == b {
		return a
	}
	merged := newObject()
	for _, side := range [][2]value{{a, b}, {b, a}} {
		one, isObject := side[0].(*object)
		if !isObject && side[0] != nil {
			escape(a)
			return escape(b)
		} else if !isObject {
			continue
		}
		merged.open = merged.open || one.open
		for key, field := range one.fields {
			if merged.fields[key] = field; member(side[1], key) != field {
				merged.fields[key] = escape(field)
			}
		}
	}
	return merged
}

func stringsOf(v value) (texts []string, literal bool) {
	l, ok := v.(*list)
	if !ok || l.escaped {
		return nil, false
	}
	for _, item := range l.items {
		text, ok := item.(string)
		if !ok {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// size is what it costs to copy a value.
func size(v value) int {
	switch v := v.(type) {
	case string:
		return len(v)
	case reference:
		return len(v)
	case *list:
		return len(v.items)
	case *object:
		return len(v.fields)
	}
	return 0
}
