package mysql

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// Reconcile gives live types, defaults and actions the schema's spelling wherever the two mean the same.
func (d Dialect) Reconcile(ctx context.Context, db session.Session, p *plan.Plan) error {
	maria := p.Live.Variant == mariaDB
	for _, table := range p.Shared() {
		for _, to := range table.To.Columns {
			from := table.From.Column(to.Name)
			if from == nil {
				continue
			}
			reconcileType(from, to.Type, maria)
			same, err := d.sameDefault(ctx, db, from, to)
			if err != nil {
				return err
			}
			if same {
				from.Default = to.Default
			}
		}
		if maria {
			reconcileActions(table)
		}
	}
	return nil
}

func reconcileType(from *catalog.Column, to catalog.Type, maria bool) {
	either := func(a, b string) bool {
		return from.Type.Name == a && to.Name == b || from.Type.Name == b && to.Name == a
	}
	switch {
	case either("BOOLEAN", "TINYINT"), maria && either("JSON", "LONGTEXT"), from.Type.Raw && to.Raw && essence(from.Type.Name) == essence(to.Name):
		from.Type = to
	case from.Type.Inline != "" && to.Inline != "":
		values := from.Type.Values()
		for _, value := range to.Values() {
			i := slices.IndexFunc(values, func(shown string) bool { return shownAs(value, shown) && !slices.Contains(to.Values(), shown) })
			if i >= 0 && !slices.Contains(values, value) {
				values[i] = value
			}
		}
		from.Type = from.Type.WithValues(values)
	}
}

// reconcileActions allows for MariaDB, which stores SET DEFAULT as RESTRICT.
func reconcileActions(table plan.Pair[catalog.Table]) {
	adopt := func(live *string, wanted string) {
		if wanted == string(psl.SetDefault) && *live == string(psl.Restrict) {
			*live = wanted
		}
	}
	for _, from := range table.From.ForeignKeys {
		for _, to := range table.To.ForeignKeys {
			if slices.Equal(from.Columns, to.Columns) {
				adopt(&from.OnDelete, to.OnDelete)
				adopt(&from.OnUpdate, to.OnUpdate)
			}
		}
	}
}

// sameDefault asks the server how it would store both, where the schema has SQL of its own.
func (d Dialect) sameDefault(ctx context.Context, db session.Session, from, to *catalog.Column) (bool, error) {
	if from.Default == "" || to.Default == "" || to.AnyDefault {
		return from.Default == "" && essence(to.Default) == "null", nil
	}
	// Prisma's way to declare ON UPDATE is to put it after the default.
	wanted := to.Default
	if at := onUpdateClause.FindStringIndex(wanted); at != nil && !to.Constant && from.OnUpdate != "" {
		wanted = wanted[:at[0]]
	}
	if same := shownAs(meaning(to.Type, wanted), meaning(to.Type, from.Default)); same || to.Constant {
		return same, nil
	}
	var spellings []string
	for _, sql := range []string{from.Default, to.Default} {
		rows, err := tryTable(ctx, db, "(c "+d.Spell(to.Type)+" NOT NULL DEFAULT "+sql+", id INTEGER PRIMARY KEY) CHARACTER SET utf8mb4", "SHOW CREATE TABLE "+scratch)
		if err != nil {
			// If the server rejects the default, the statement that sets it says why.
			if objection(err) != nil {
				return false, nil
			}
			return false, err
		}
		spellings = append(spellings, essence(rows[0][0][1]))
	}
	return spellings[0] == spellings[1], nil
}
