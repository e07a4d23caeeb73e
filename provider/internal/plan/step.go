// Package plan turns two catalogs into ordered, typed steps, and names what each step puts at risk.
// It does no I/O and writes no SQL.
package plan

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/objects"
)

// Kind is what a step does. The constants are in the order in which steps run.
type Kind int

// The kinds of step.
const (
	// CreateNamespace and the extensions come first, as anything may live in or use them.
	CreateNamespace Kind = iota
	CreateExtension
	AlterExtension
	// RenameEnum and the other renames are next, so that every later step uses the new names.
	RenameEnum
	RenameEnumValue
	RenameTable
	RenameColumn
	RenameSequence
	// DropForeignKey precedes the drop of the index or table that the key depends on.
	DropForeignKey
	DropPolicy
	DropCheck
	DropIndex
	// DropTable and DropColumn free their names before anything is created.
	DropTable
	DropColumn
	RenameIndex
	// AttachIndex makes a unique index the index of a unique constraint, without building it again.
	AttachIndex
	RenameForeignKey
	RenameCheck
	// RenameOldEnum gives a temporary name to an enum whose name is needed, while columns still have its type.
	RenameOldEnum
	CreateEnum
	AddEnumValue
	AlterColumn
	AddColumn
	CreateTable
	// DropEnum waits until no column has the type.
	DropEnum
	CreateIndex
	// AddForeignKey needs the unique index of its target.
	AddForeignKey
	AddCheck
	CreatePolicy
	// SetRowSecurity is last, so that no earlier step has rows hidden from it.
	SetRowSecurity
)

var kindNames = [...]string{
	CreateNamespace: "create schema", CreateExtension: "create extension", AlterExtension: "alter extension",
	RenameEnum: "rename enum", RenameEnumValue: "rename enum value", RenameTable: "rename table", RenameColumn: "rename column",
	RenameSequence: "rename sequence", DropForeignKey: "drop foreign key", DropIndex: "drop index", DropTable: "drop table",
	DropColumn: "drop column", RenameIndex: "rename index", RenameForeignKey: "rename foreign key", RenameOldEnum: "retire enum",
	CreateEnum: "create enum", AddEnumValue: "add enum value", AlterColumn: "alter column", AddColumn: "add column",
	CreateTable: "create table", DropEnum: "drop enum", CreateIndex: "create index", AddForeignKey: "add foreign key",
	DropPolicy: "drop policy", DropCheck: "drop check", AttachIndex: "make unique constraint", RenameCheck: "rename check",
	AddCheck: "add check", CreatePolicy: "create policy", SetRowSecurity: "set row-level security",
}

// String is part of a change's id, so saved plans depend on it.
func (k Kind) String() string { return kindNames[k] }

// Renames reports whether the kind renames a table, a column, an enum, a value or a sequence. Later steps use the new name.
func (k Kind) Renames() bool { return RenameEnum <= k && k <= RenameSequence }

// Pair is one object as it is and as it should be. Either side may be nil.
type Pair[T any] struct {
	From, To *T
}

// Step is one change. Its Kind decides which fields are set.
type Step struct {
	Kind       Kind
	Extension  Pair[catalog.Extension]
	Enum       Pair[catalog.Enum]
	Table      Pair[catalog.Table]
	Column     Pair[catalog.Column]
	Index      Pair[catalog.Index]
	ForeignKey Pair[catalog.ForeignKey]
	Check      Pair[catalog.Check]
	// Policy has both sides where a policy is dropped to be replaced.
	Policy Pair[catalog.Policy]
	// Target is the table to which an added foreign key points.
	Target Pair[catalog.Table]
	// Conversion is how AlterColumn carries the values over.
	Conversion Conversion
	// Old and New are the names in a rename. New alone is a namespace or an enum value to add.
	Old, New catalog.Name
	// Before is the enum value in front of which New goes, and empty for the end.
	Before string
}

// Conversion is how the values of one type become values of another.
type Conversion int

// The conversions, from harmless to total loss.
const (
	Unchanged Conversion = iota
	// Widening keeps every possible value.
	Widening
	// Cast keeps only some values as they are, so the rows must be checked.
	Cast
	// Remake is for types with no cast between them. The column loses all its values.
	Remake
)

// Rules are what planning needs to know about a dialect.
type Rules interface {
	// Convert says how a column changes type.
	Convert(from, to catalog.Type) Conversion
	// Spell writes a type for a message.
	Spell(catalog.Type) string
	// SequenceName is the name that the server would give the sequence of a new column.
	SequenceName(table, column string) string
}

// Options are the user's settings for a plan.
type Options struct {
	KeepRemoved  bool
	Renames      map[string]string
	IgnoreTables []string
	IgnoreEnums  []string
	External     External
	// PlainAlter has a large table rewritten in one statement, where a dialect could make the change online.
	PlainAlter bool
	// CheckDrops, if set, may refuse a plan for the tables and enums that it would drop.
	CheckDrops func([]Dropped) error
}

// Plan is the list of steps that turn the live catalog into the wanted one.
type Plan struct {
	// Live has this plan's renames applied to it.
	Live, Wanted *catalog.Database
	Steps        []Step
	// Kept describes what KeepRemoved left in place.
	Kept []string
	// Phase is empty for a plan that makes all the changes.
	Phase Phase
	// Backfills, if there are any, are the expressions for whose sake alone the plan is made.
	Backfills []string
	// Approved, if set, reports whether the loss of that name may happen.
	Approved func(name string) bool
	// Edit, if set, lists the steps from the schema that was pushed last to the wanted one, whichever of them have been made.
	Edit func() []Step
	// Objects are the declared views, routines and the like, which the dialect orders with the steps.
	Objects objects.Edits

	rules   Rules
	options Options
	// tables pairs each managed table by its wanted name.
	tables      map[catalog.Name]Pair[catalog.Table]
	conversions map[*catalog.Column]Conversion
	// redefined marks the live columns whose type, NOT NULL or autoincrement changes.
	redefined map[*catalog.Column]bool
}

// Conversion says how the plan converts a live column.
func (p *Plan) Conversion(live *catalog.Column) Conversion { return p.conversions[live] }

// ChangesOnline reports whether a column may be changed through a copy, so that its table is not locked meanwhile.
func (p *Plan) ChangesOnline() bool { return !p.options.PlainAlter }

// DropsApproved reports whether a step drops a column with the user's approval. Its rows are then not counted again under the lock.
func (p *Plan) DropsApproved(step Step) bool {
	return step.Kind == DropColumn && p.Approved != nil && p.Approved(p.Label(Hazard{Step: step}.Object()))
}

// Spell writes a type as the dialect does.
func (p *Plan) Spell(t catalog.Type) string { return p.rules.Spell(t) }

func (p *Plan) add(step Step) { p.Steps = append(p.Steps, step) }

func (p *Plan) sort() {
	slices.SortStableFunc(p.Steps, func(a, b Step) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.inheritanceOrder(), b.inheritanceOrder()))
	})
}
