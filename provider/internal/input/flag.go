package input

import (
	"cmp"
	"strings"
)

// Flag is what is particular to an input on the command line. The zero value works.
type Flag struct {
	// Name replaces the usual one, which is the input's path in kebab case, without "Path".
	Name              string
	Placeholder, Help string
	// Group is the flag's heading in the help. A field has that of its parent by default.
	Group string
	// Commands replaces the usual ones, which are those whose engines take the input.
	Commands []string
	// Env names a variable that gives the value where the flag does not.
	Env string
	// Unprefixed leaves an Object's name out of its fields' flags.
	Unprefixed bool
	// Unsplit takes one element of a List or a Map from each flag, so that it may hold commas and semicolons.
	Unsplit bool
	// WithName has advice give the input's name beside the flag, for an input that the docs call by that name.
	WithName bool
}

// ConnectionGroup has the flags that say where the database is. Any of them turns $DATABASE_URL off.
const ConnectionGroup = "Connection"

// HasFlag reports whether the input has a flag of its own. An Object has only those of its fields.
func (in *Input) HasFlag() bool { return in.On(CommandLine) && in.Type != Object && !in.InList() }

// FlagName has no leading hyphens.
func (in *Input) FlagName() string {
	name := strings.Join(words(strings.TrimSuffix(in.Name, "Path")), "-")
	if in.Parent != nil && !in.Parent.Flag.Unprefixed {
		name = in.Parent.FlagName() + "-" + name
	}
	return cmp.Or(in.Flag.Name, name)
}

// FlagGroup is empty for a general flag.
func (in *Input) FlagGroup() string {
	if in.Flag.Group == "" && in.Parent != nil {
		return in.Parent.FlagGroup()
	}
	return in.Flag.Group
}

// FlagCommands are the commands that have the flag.
func (in *Input) FlagCommands() []string {
	switch {
	case in.Flag.Commands != nil:
		return in.Flag.Commands
	case in.Parent != nil && in.Engines == 0:
		return in.Parent.FlagCommands()
	case in.Engines == PushEngine:
		return pushCommands
	case in.Engines == DeployEngine:
		return []string{"plan", "deploy"}
	}
	return allCommands
}

var (
	pushCommands   = []string{"plan", "push"}
	changeCommands = []string{"plan", "push", "deploy"}
	allCommands    = []string{"plan", "push", "deploy", "resolve"}
)
