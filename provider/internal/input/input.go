// Package input declares each of a migration's inputs, once, for every front. `make generate` derives the fields of the settings,
// the Pulumi schema, the construct's props and the reference pages from the declarations. The flags, the checks, the masking of
// secrets and the handling of files read them as the program runs. docs/contributing.md has the recipe for a new one.
package input

import "slices"

// Input is a declaration. Only Name, Type and Description are needed.
type Input struct {
	// Name is the public one, in programs and in JSON. Parent is the Object or ObjectList that has this input as a field.
	Name   string
	Parent *Input
	Type   Type
	// Description is Markdown. It also serves the flag and the construct's prop, unless Flag.Help or PropDoc is set.
	Description string

	// Fronts and Engines are those that take the input. Zero means all, and those of an object hold for its fields too.
	Fronts  Fronts
	Engines Engines
	Secrecy Secrecy
	// Content makes a String the path of files whose content counts, wherever they are.
	Content *Content
	// Local keeps the input from a runner function, since it means something only on the caller's machine.
	Local bool

	// Values are those of an Enum.
	Values []Value
	// Positive refuses zero for an Integer or a Duration.
	Positive bool
	// DefaultTrue is for a Bool. Its flag is then also there as --no-NAME.
	DefaultTrue bool
	// TypeName names an Enum or an object in the SDKs, if the input's own name will not do. TypeDescription describes an object there.
	TypeName, TypeDescription string

	Flag    Flag
	PropDoc string
	// FlatProps makes an Object's fields props of the construct itself.
	FlatProps bool

	fields []*Input
}

// Type is what an input holds.
type Type int

const (
	String Type = iota + 1
	Bool
	Integer
	// Duration is a string such as "30s", and a Duration in the construct.
	Duration
	Enum
	// List and Map hold strings.
	List
	Map
	// The fields of an Object, and of each element of an ObjectList, are the inputs that have it as their Parent.
	Object
	ObjectList
	// Any is a value that nothing reads, so that only a change to it matters.
	Any
)

// Fronts is a set of the ways in. The function reads every input, since it serves the other fronts.
type Fronts int

const (
	Resource Fronts = 1 << iota
	CommandLine
	Construct
)

// Engines is a set of the ways to change a database.
type Engines int

const (
	// PushEngine is the builtin engine with a schema, and DeployEngine the builtin engine with migrations.
	PushEngine Engines = 1 << iota
	DeployEngine
	PrismaEngine
	CommandEngine

	builtinEngines = PushEngine | DeployEngine
	// schemaEngines are those that read a schema, and judge what a change would lose.
	schemaEngines = builtinEngines | PrismaEngine
)

// Secrecy says whether a String is secret. Pulumi encrypts both kinds, and the construct may take neither.
type Secrecy int

const (
	// Secret is a password or a key. The whole value is masked in every message.
	Secret Secrecy = iota + 1
	// HoldsSecret is a text, such as a URL, of which only a part is secret. The code that reads it masks that part.
	HoldsSecret
)

// Content says which files a path stands for. They count in schemaHash, go to a runner function, and are bundled by the construct.
type Content struct {
	// Suffix picks the files in and below a folder. Without it, the path must be that of one file.
	Suffix string
	// Stored keeps the files in Pulumi's state too, for a refresh.
	Stored bool
	// Unhashed keeps them out of schemaHash, for files that limit a run and do not say what the database becomes.
	Unhashed bool
}

// Value is one of an Enum's.
type Value struct{ Name, Description string }

var declared []*Input

func declare(in Input) *Input {
	if in.Parent == nil {
		declared = append(declared, &in)
	} else {
		in.Parent.fields = append(in.Parent.fields, &in)
	}
	return &in
}

// Top returns the inputs that have no parent, in the order of their declaration.
func Top() []*Input { return slices.Clone(declared) }

// All returns every input, each one followed by its fields.
func All() []*Input { return withFields(declared) }

func withFields(inputs []*Input) []*Input {
	var all []*Input
	for _, in := range inputs {
		all = append(append(all, in), withFields(in.fields)...)
	}
	return all
}

// At returns the input with that path, or nil.
func At(path string) *Input {
	for _, in := range All() {
		if in.Path() == path {
			return in
		}
	}
	return nil
}

// Fields are those of an Object or an ObjectList.
func (in *Input) Fields() []*Input { return slices.Clone(in.fields) }

// InList reports whether the input is a field of a list's elements, and so has no one value.
func (in *Input) InList() bool {
	return in.Parent != nil && (in.Parent.Type == ObjectList || in.Parent.InList())
}

// On reports whether the front takes the input.
func (in *Input) On(front Fronts) bool {
	return (in.Fronts == 0 || in.Fronts&front != 0) && (in.Parent == nil || in.Parent.On(front))
}

// HonouredBy reports whether one of the engines takes the input. It does not ask the parent, which is refused by itself.
func (in *Input) HonouredBy(engines Engines) bool { return in.Engines == 0 || in.Engines&engines != 0 }

// HasSecret reports whether the input, or a field of it, is secret in whole or in part.
func (in *Input) HasSecret() bool {
	return in.Secrecy != 0 || slices.ContainsFunc(in.fields, (*Input).HasSecret)
}
