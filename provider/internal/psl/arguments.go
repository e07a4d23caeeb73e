package psl

import (
	"slices"
	"strconv"
	"strings"
)

// arguments are a call's values by parameter name. One that was not given is nil.
type arguments map[string]*expression

// bind matches a call's arguments to its parameters. Only the one named positional may go unnamed.
func (r *resolver) bind(c call, positional string, named ...string) arguments {
	if len(c.arguments) == 0 {
		return nil
	}
	r.refuseTrailingComma(c)
	bound := arguments{}
	for i := range c.arguments {
		name, value := c.arguments[i].name, &c.arguments[i].value
		if name == "" {
			name = positional
		}
		switch {
		case name == "":
			r.add(value.location, "%q takes no unnamed argument", c.name)
		case name != positional && !slices.Contains(named, name):
			r.add(value.location, "%q has no argument %q", c.name, name)
		case bound[name] != nil:
			r.add(value.location, "argument %q is given twice", name)
		default:
			bound[name] = value
		}
	}
	return bound
}

func (r *resolver) refuseTrailingComma(c call) {
	if c.trailingComma {
		r.add(c.location, "remove the comma after the last argument of %q", c.name)
	}
}

func (r *resolver) required(c call, args arguments, name string) *expression {
	if args[name] == nil {
		r.add(c.location, "%q needs its argument %q", c.name, name)
	}
	return args[name]
}

// The readers below report a value of the wrong kind, and give the zero value for it and for nil.

func (r *resolver) text(e *expression) string {
	if e == nil {
		return ""
	}
	if e.kind != stringExpression {
		r.add(e.location, "expected a string in double quotes")
		return ""
	}
	return e.text
}

func (r *resolver) name(e *expression) string {
	if e != nil && e.kind == stringExpression && e.text == "" {
		r.add(e.location, "a name cannot be empty")
	}
	return r.text(e)
}

func (r *resolver) choice(e *expression, choices ...string) string {
	if e == nil {
		return ""
	}
	if e.kind != wordExpression || !slices.Contains(choices, e.text) {
		r.add(e.location, "expected one of %s", strings.Join(choices, ", "))
		return ""
	}
	return e.text
}

func (r *resolver) integer(e *expression, allowed bounds) int {
	if e == nil {
		return 0
	}
	n, err := strconv.Atoi(e.text)
	if e.kind != numberExpression || err != nil || n < allowed.least || n > allowed.most {
		r.add(e.location, "expected a whole number from %d to %d", allowed.least, allowed.most)
		return 0
	}
	return n
}

// raw reads raw("...").
func (r *resolver) raw(e *expression) string {
	if len(e.items) != 1 {
		r.add(e.location, "raw takes one string")
		return ""
	}
	return r.text(&e.items[0].value)
}

// mappedName reads @map or @@map.
func (r *resolver) mappedName(c call) string {
	return r.name(r.required(c, r.bind(c, "name"), "name"))
}

// distinct returns the attributes without those that are wrongly repeated.
func (r *resolver) distinct(attributes []call, repeatable ...string) []call {
	if len(attributes) < 2 {
		return attributes
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(attributes, func(c call) bool {
		repeated := seen[c.name] && !slices.Contains(repeatable, c.name)
		if seen[c.name] = true; repeated {
			r.add(c.location, "attribute %q is given twice", c.name)
		}
		return repeated
	})
}

// supports reports a feature that the provider lacks.
func (r *resolver) supports(at location, has bool, feature string) bool {
	if !has {
		r.add(at, "the %s provider does not support %s", r.schema.Provider, feature)
	}
	return has
}
