package postgres

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

var (
	// constantDefault captures a stored literal without its cast.
	constantDefault = regexp.MustCompile(`^('(?:[^']|'')*'|[\d.]+|true|false)(?:::[^':]+)?$`)
	nowDefault      = regexp.MustCompile(`^(now\(\)|transaction_timestamp\(\)|CURRENT_TIMESTAMP(\(\d\))?)$`)
	// className captures an operator class without its namespace, quotes and parameters.
	className = regexp.MustCompile(`(\w+)"?\s*(\(.*\))?$`)
)

// question asks whether two expressions are the same to the server, and acts if they are.
type question struct {
	live, wanted, from string
	same               func()
}

// Reconcile lets the server judge what text alone cannot. It stores expressions in a spelling of
// its own, but EXPLAIN prints any two equal ones alike, and neither runs nor writes anything.
func (d Dialect) Reconcile(ctx context.Context, db session.Session, p *plan.Plan) error {
	adoptPulled(p)
	var questions []question
	for _, table := range p.Shared() {
		for _, to := range table.To.Columns {
			if from := table.From.Column(to.Name); from != nil {
				questions = append(questions, d.reconcileType(from, to)...)
				questions = append(questions, d.reconcileDefault(from, to)...)
			}
		}
		questions = append(questions, d.reconcileIndexes(table)...)
	}
	// Many columns have the same default, and one answer serves them all.
	var queries []string
	askers := map[string][]question{}
	for _, q := range questions {
		query := fmt.Sprintf("EXPLAIN (VERBOSE, COSTS OFF, FORMAT JSON) SELECT %s, %s%s", q.live, q.wanted, q.from)
		if askers[query] == nil {
			queries = append(queries, query)
		}
		askers[query] = append(askers[query], q)
	}
	answers, err := sandbox(ctx, db, nil, queries)
	for i, answer := range answers {
		// What the server cannot read yet, such as a function of a new extension, is not what it has.
		if answer.rejected != nil {
			continue
		}
		var explained []struct{ Plan struct{ Output []string } }
		if err := json.Unmarshal([]byte(answer.rows[0][0]), &explained); err != nil {
			return fmt.Errorf("reading the server's EXPLAIN: %w", err)
		}
		if output := explained[0].Plan.Output; len(output) == 2 && output[0] == output[1] {
			for _, q := range askers[queries[i]] {
				q.same()
			}
		}
	}
	return err
}

func (d Dialect) reconcileType(from, to *catalog.Column) []question {
	if !to.Type.Raw || to.Type == from.Type {
		return nil
	}
	adopt := func() { from.Type = to.Type }
	live, wanted := d.Spell(from.Type), d.Spell(to.Type)
	// Some schemas get a generated column by writing its whole definition as the type.
	if strings.EqualFold(live, wanted) || columnDetails(from).domain == wanted || from.Generated && strings.Contains(strings.ToUpper(wanted), " GENERATED ") {
		adopt()
		return nil
	}
	questions := []question{{live: "NULL::" + live, wanted: "NULL::" + wanted, same: adopt}}
	if columnDetails(from).domain != "" {
		questions = append(questions, question{live: "NULL::" + columnDetails(from).domain, wanted: "NULL::" + wanted, same: adopt})
	}
	return questions
}

func (d Dialect) reconcileDefault(from, to *catalog.Column) []question {
	adopt := func() { from.Default, from.Autoincrement = to.Default, to.Autoincrement }
	constant := constantDefault.FindStringSubmatch(from.Default)
	switch {
	case from.Autoincrement && to.Autoincrement:
		adopt()
	case from.Default == "" || to.Default == "":
	case from.Default == to.Default, constant != nil && constant[1] == to.Default, to.Default == now && nowDefault.MatchString(from.Default):
		adopt()
	case to.Type.IsEnum() && !to.Type.List && to.Constant && constant != nil && !strings.HasPrefix(to.Default, "E"):
		// Two different labels, of which the new one may not exist yet.
	default:
		// Without its size, since an explicit cast would cut two long strings to the same one.
		unsized := from.Type
		if unsized.Name == "VARCHAR" {
			unsized.Size = ""
		}
		cast := ")::" + d.Spell(unsized)
		return []question{{live: "(" + from.Default + cast, wanted: "(" + to.Default + cast, same: adopt}}
	}
	return nil
}

func (d Dialect) reconcileIndexes(table plan.Pair[catalog.Table]) []question {
	var questions []question
	for _, to := range table.To.Indexes {
		for _, from := range table.From.Indexes {
			if !slices.EqualFunc(from.Keys, to.Keys, func(a, b catalog.Key) bool { return a.Column == b.Column }) {
				continue
			}
			for i, key := range to.Keys {
				if key.Class == "" {
					continue
				}
				if class := className.FindStringSubmatch(key.Class); class != nil && strings.EqualFold(class[1], from.Keys[i].Class) {
					from.Keys[i].Class = key.Class
				}
			}
			if from.Where == "" || to.Where == "" {
				continue
			}
			// A stand-in for the table takes no lock, and OFFSET keeps its NULLs from being folded in.
			columns := sqltext.List(table.From.Columns, func(c *catalog.Column) string { return "NULL::" + d.Spell(c.Type) + " AS " + quote(c.Name) })
			questions = append(questions, question{
				live: "(" + from.Where + ")", wanted: "(" + to.Where + ")", same: func() { from.Where = to.Where },
				from: " FROM (SELECT " + columns + " OFFSET 0) " + quote(table.To.Name.Name),
			})
		}
	}
	return questions
}
