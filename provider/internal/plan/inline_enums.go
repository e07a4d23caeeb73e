package plan

import (
	"cmp"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// RenameMarker is an extra value that an inline enum has while its rows are updated from an old value to its new name. If the
// push is interrupted, the marker tells the next one that the rename is half done, although both names exist.
const RenameMarker = "dbmigrate_renaming"

// alignInlineEnums gives each live inline enum the name that it has in the schema, and finds which of its values are renamed.
func (p *Plan) alignInlineEnums() error {
	for _, table := range p.SharedTables() {
		for _, to := range table.To.Columns {
			from := table.From.Column(to.Name)
			if from == nil || from.Type.Inline == "" || to.Type.Inline == "" {
				continue
			}
			from.Type.Enum, from.RenamedValues = to.Type.Enum, map[string]string{}
			live := from.Type.Values()
			for _, value := range missing(live, to.Type.Values()) {
				name, err := p.renamedValue(to.Type, value)
				if err != nil {
					return err
				}
				if name == "" || slices.Contains(live, name) && !slices.Contains(live, RenameMarker) {
					continue
				}
				if slices.Contains(valuesAfterRenames(from), name) && !slices.Contains(live, name) {
					return failure.New(failure.Permanent, "", "renames: two values exist that would become %s",
						p.Label(Object{to.Type.Enum, name}))
				}
				from.RenamedValues[value] = name
			}
		}
	}
	return nil
}

// renamedValue follows the renames from a value to one that the enum has. It returns nothing if the value is not renamed.
func (p *Plan) renamedValue(enum catalog.Type, value string) (string, error) {
	wanted := directory{}
	for _, name := range enum.Values() {
		wanted.add(Object{enum.Enum, name})
	}
	for _, parent := range append(p.formerNames(enum.Enum), enum.Enum) {
		if old := parent.Name + "." + value; p.options.Renames[old] != "" {
			to, err := p.finalName(old, Object{enum.Enum, value}, wanted)
			return to.Member, err
		}
	}
	return "", nil
}

// valuesAfterRenames lists the values of a live inline enum under their new names.
func valuesAfterRenames(column *catalog.Column) []string {
	values := missing(column.Type.Values(), []string{RenameMarker})
	for i, value := range values {
		values[i] = cmp.Or(column.RenamedValues[value], value)
	}
	return values
}

// withKeptValues returns the wanted column with the values that KeepRemoved leaves in its inline enum.
func (p *Plan) withKeptValues(table *catalog.Table, from, wanted *catalog.Column) *catalog.Column {
	if !p.options.KeepRemoved || wanted.Type.Inline == "" {
		return wanted
	}
	to, kept := *wanted, missing(valuesAfterRenames(from), wanted.Type.Values())
	for _, value := range kept {
		p.Kept = append(p.Kept, "enum value "+p.Wanted.Label(to.Type.Enum)+"."+value+" in "+p.Label(Object{table.Name, from.Name}))
	}
	// Where nothing is new, the column keeps its order, and the table need not be rebuilt.
	if len(kept) > 0 && len(missing(to.Type.Values(), from.Type.Values())) == 0 &&
		slices.Equal(valuesAfterRenames(from), from.Type.Values()) {
		to.Type = from.Type
	} else {
		to.Type = to.Type.WithValues(append(to.Type.Values(), kept...))
	}
	return &to
}
