package plan

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// Relabeling is a value that an inline enum has while its rows move from old values to new ones.
// It tells the next push that a rename is half done, though both of its names exist.
const Relabeling = "dbmigrate_renaming"

// alignInlineEnums names each live inline enum as the schema does, and finds its renamed values.
func (p *Plan) alignInlineEnums() error {
	for _, table := range p.Shared() {
		for _, to := range table.To.Columns {
			from := table.From.Column(to.Name)
			if from == nil || from.Type.Inline == "" || to.Type.Inline == "" {
				continue
			}
			from.Type.Enum, from.Relabeled = to.Type.Enum, map[string]string{}
			live := from.Type.Values()
			for _, value := range missing(live, to.Type.Values()) {
				name, err := p.newLabel(to.Type, value)
				if err != nil {
					return err
				}
				if name == "" || slices.Contains(live, name) && !slices.Contains(live, Relabeling) {
					continue
				}
				if slices.Contains(labels(from), name) && !slices.Contains(live, name) {
					return failure.New(failure.Permanent, "", "renames: two values exist that would become %s", p.Label(Object{to.Type.Enum, name}))
				}
				from.Relabeled[value] = name
			}
		}
	}
	return nil
}

// newLabel follows the renames from a value to one that the enum has. It is empty if none starts there.
func (p *Plan) newLabel(enum catalog.Type, value string) (string, error) {
	wanted := directory{}
	for _, name := range enum.Values() {
		wanted.add(Object{enum.Enum, name})
	}
	for _, parent := range append(p.formerNames(enum.Enum), enum.Enum) {
		if old := parent.Name + "." + value; p.options.Renames[old] != "" {
			to, err := p.destination(old, Object{enum.Enum, value}, wanted)
			return to.Member, err
		}
	}
	return "", nil
}

// labels are the values of a live inline enum after the renames.
func labels(column *catalog.Column) []string {
	values := missing(column.Type.Values(), []string{Relabeling})
	for i, value := range values {
		values[i] = cmp.Or(column.Relabeled[value], value)
	}
	return values
}

// withKeptValues returns the wanted column with the values that KeepRemoved leaves in its inline enum.
func (p *Plan) withKeptValues(table *catalog.Table, from, wanted *catalog.Column) *catalog.Column {
	if !p.options.KeepRemoved || wanted.Type.Inline == "" {
		return wanted
	}
	to, kept := *wanted, missing(labels(from), wanted.Type.Values())
	for _, value := range kept {
		p.Kept = append(p.Kept, "enum value "+p.Wanted.Label(to.Type.Enum)+"."+value+" in "+p.Label(Object{table.Name, from.Name}))
	}
	// Where nothing is new, the column keeps its order, and the table need not be rebuilt.
	if len(kept) > 0 && len(missing(to.Type.Values(), from.Type.Values())) == 0 && slices.Equal(labels(from), from.Type.Values()) {
		to.Type = from.Type
	} else {
		to.Type = to.Type.WithValues(append(to.Type.Values(), kept...))
	}
	return &to
}
