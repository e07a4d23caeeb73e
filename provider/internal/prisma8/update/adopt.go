package update

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/contract"
)

// A database that Prisma 7 or a person made may differ from a contract in ways that Prisma 8 accepts. This file keeps those.

// markDeclared tells a live table's indexes, checks and policies that came from a contract from those that were made by hand.
// A push drops only the first kind, since a contract that was made from a Prisma 7 schema cannot list the second.
// signed says that the database is at this very contract.
func (r record) markDeclared(table plan.Pair[catalog.Table], signed bool) {
	known, prefixes, unedited := map[string]bool{}, map[string]bool{}, map[string]bool{}
	previous := r.previous[table.From.OldName].Members
	for _, m := range previous {
		known[m.Name] = true
	}
	eachMember(cmp.Or(table.To, &catalog.Table{}), func(m member, naming *catalog.Naming) {
		known[m.Name], prefixes[naming.Prefix], unedited[m.Name] = true, true, signed || slices.Contains(previous, m)
	})
	eachMember(table.From, func(m member, naming *catalog.Naming) {
		// A date has eight digits too.
		prefix, hash := splitHash(m.Name)
		if hash != "" && (known[m.Name] || prefixes[prefix] || len(r.markers) > 0 && strings.ContainsAny(hash, "abcdef")) {
			naming.Prefix, naming.Hash = prefix, hash
		}
		naming.Declared, naming.Unedited = known[m.Name] || naming.Hash != "", unedited[m.Name]
	})
	for _, index := range table.From.Indexes {
		index.HandMade = index.HandMade && !index.Declared
	}
}

func eachMember(table *catalog.Table, visit func(m member, naming *catalog.Naming)) {
	for _, index := range table.Indexes {
		visit(member{Name: index.Name, Expression: index.Expression, Where: index.Where}, &index.Naming)
	}
	for _, check := range table.Checks {
		visit(member{Name: check.Name, Expression: check.Expression}, &check.Naming)
	}
	for _, policy := range table.Policies {
		visit(member{Name: policy.Name, Using: policy.Using, WithCheck: policy.WithCheck}, &policy.Naming)
	}
}

// splitHash gives nothing unless the name ends in an underscore and eight hexadecimal digits.
func splitHash(name string) (prefix, hash string) {
	const digits = 8
	at := len(name) - digits - 1
	if at < 1 || name[at] != '_' || strings.Trim(name[at+1:], "0123456789abcdef") != "" {
		return "", ""
	}
	return name[:at], name[at+1:]
}

// keepUnstatedActions leaves a foreign key its actions where the contract states none, unless the previous contract did.
func (r record) keepUnstatedActions(table plan.Pair[catalog.Table]) {
	for _, from := range table.From.ForeignKeys {
		var statedDelete, statedUpdate bool
		for _, key := range r.previous[table.From.OldName].ForeignKeys {
			if contract.KeyName(key.Name, table.From.OldName.Name, key.Source.Columns, "fkey") == from.Name {
				statedDelete, statedUpdate = key.OnDelete != "", key.OnUpdate != ""
			}
		}
		for _, to := range table.To.ForeignKeys {
			if to.Target != from.Target || !slices.Equal(to.Columns, from.Columns) || !slices.Equal(to.References, from.References) {
				continue
			}
			if to.OnDelete == contract.NoAction && !statedDelete {
				to.OnDelete = from.OnDelete
			}
			if to.OnUpdate == contract.NoAction && !statedUpdate {
				to.OnUpdate = from.OnUpdate
			}
		}
	}
}

// keepEquivalentDefaults knows the functions that Prisma 8 takes for one.
func keepEquivalentDefaults(table plan.Pair[catalog.Table]) {
	usual := func(call string) string {
		switch {
		case strings.EqualFold(call, "CURRENT_TIMESTAMP"):
			return "now()"
		case call == "uuid_generate_v4()":
			return "gen_random_uuid()"
		}
		return call
	}
	for _, to := range table.To.Columns {
		if from := table.From.Column(to.Name); from != nil && usual(from.Default) == usual(to.Default) {
			from.Default = to.Default
		}
	}
}
