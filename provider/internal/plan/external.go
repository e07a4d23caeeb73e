package plan

import (
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// External lists the tables and enums that something else manages, by exact name, with or without the namespace.
type External struct {
	Tables []string `json:"tables,omitempty"`
	Enums  []string `json:"enums,omitempty"`
}

// Dropped is a live table or enum that a plan is about to drop.
type Dropped struct {
	Name  catalog.Name
	Enum  bool
	Label string
}

func (p *Plan) listed(names []string, name catalog.Name) bool {
	return slices.ContainsFunc(names, func(entry string) bool {
		return entry == name.Name || entry == name.Namespace+"."+name.Name ||
			p.Live.CaseInsensitiveTables && strings.EqualFold(entry, name.Name)
	})
}

func (p *Plan) ignoredEnum(name catalog.Name) bool {
	return p.listed(p.options.External.Enums, name) || slices.ContainsFunc(p.options.IgnoreEnums, func(pattern string) bool {
		return matches(pattern, name.Name) || strings.Contains(pattern, ".") && matches(pattern, name.Namespace+"."+name.Name)
	})
}

// externalNamespace reports whether everything that the schema has in a namespace is external. As in Prisma, creating such a
// namespace is left to whoever manages those objects.
func (p *Plan) externalNamespace(namespace string) bool {
	seen := map[bool]bool{}
	for _, table := range p.Wanted.Tables {
		if table.Name.Namespace == namespace {
			seen[p.listed(p.options.External.Tables, table.Name)] = true
		}
	}
	for _, enum := range p.Wanted.Enums {
		if enum.Name.Namespace == namespace {
			seen[p.ignoredEnum(enum.Name)] = true
		}
	}
	return seen[true] && !seen[false]
}

// checkDrops lets Options.CheckDrops refuse the tables and enums that Diff will drop, if there are any.
func (p *Plan) checkDrops() error {
	if p.options.CheckDrops == nil || p.options.KeepRemoved {
		return nil
	}
	var dropped []Dropped
	for _, table := range p.Live.Tables {
		if pair := p.tables[table.Name]; pair.To == nil && p.managed(pair) {
			dropped = append(dropped, Dropped{Name: table.Name, Label: p.Label(Object{Parent: table.Name})})
		}
	}
	for _, enum := range p.unwantedEnums() {
		dropped = append(dropped, Dropped{Name: enum.Name, Enum: true, Label: p.Label(Object{Parent: enum.Name})})
	}
	if len(dropped) == 0 {
		return nil
	}
	return p.options.CheckDrops(dropped)
}
