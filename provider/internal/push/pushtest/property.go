package pushtest

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/push"
)

// RunProperty edits generated schemas over tables with rows. Every push either is refused and changes
// nothing, or converges. A refusal must have a cause in the rows, and a value may change or go only where a refusal named it
// and it was approved.
func RunProperty(t *testing.T, seeds, edits int, newDatabase func(testing.TB) Database) {
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			d := newDatabase(t)
			db := d.Open(t)
			current := &sample{random: rand.New(rand.NewPCG(seed, 0)), kinds: []string{"A", "B"}}
			current.addModel()
			current.addModel()
			d.Converge(t, db, current.String(), push.Options{})
			for range edits {
				fill(t, d, current)
				// Nothing is done by hand, so the edit must explain every change.
				next, options := current.clone(), push.Options{Drift: d.Since(t, current.String(), push.RefuseDrift)}
				options.Renames = map[string]string{}
				next.edit(options.Renames)
				if len(options.Renames) == 0 {
					next.edit(map[string]string{})
				}
				t.Logf("next schema, with renames %v:\n%s", options.Renames, next)
				before, fingerprint := cells(t, d, current), d.Query(t, d.Fingerprint)

				result, err := d.New(t, next.String(), options).Apply(t.Context(), db)
				if err != nil {
					require.Equal(t, fingerprint, d.Query(t, d.Fingerprint), "a refused push changed the database")
					if failure.From(err).Kind != failure.Forbidden {
						require.ErrorContains(t, err, "makes this push impossible")
						edit := rowsAndEdit{before, current, next, options.Renames, d.conversions(t, current, next)}
						require.True(t, edit.mayBeImpossible(), "no row stands against this edit:\n%v\n%v", before, err)
						continue
					}
					require.NotEmpty(t, result.Losses, err)
					for _, loss := range result.Losses {
						require.True(t, holdsValues(before, loss.Name), "%s has nothing to lose:\n%v", loss.Name, before)
						options.AcceptDataLossFor = append(options.AcceptDataLossFor, loss.Name)
					}
				}
				d.Converge(t, db, next.String(), options)
				requireKept(t, before, cells(t, d, next), options)
				current = next
			}
		})
	}
}

func requireKept(t *testing.T, before, after map[string][]string, options push.Options) {
	for column, values := range before {
		table, _, _ := strings.Cut(column, ".")
		approved := func(entry string) bool { return entry == table || strings.TrimSuffix(entry, ":cast") == column }
		if slices.ContainsFunc(options.AcceptDataLossFor, approved) {
			continue
		}
		if renamed, ok := options.Renames[column]; ok {
			column = renamed
		}
		for row, value := range values {
			if value != "" {
				require.Len(t, after[column], len(values), "%s is gone or has lost rows", column)
				require.Equal(t, meaning(value), meaning(after[column][row]), "row %d of %s", row, column)
			}
		}
	}
}

// meaning sees through the spellings that a harmless cast changes: 1, 1.000 and true are one value.
func meaning(value string) string {
	if truth, ok := map[string]string{"t": "1", "true": "1", "f": "0", "false": "0"}[value]; ok {
		return truth
	}
	if number, ok := new(big.Rat).SetString(value); ok && !strings.HasPrefix(value, "00") {
		return number.RatString()
	}
	return value
}

// cells reads every column, by its "table.column" name.
func cells(t *testing.T, d Database, s *sample) map[string][]string {
	columns := map[string][]string{}
	for _, model := range s.models {
		names := []string{"id", "parentId"}
		for _, field := range model.fields {
			names = append(names, field.name)
		}
		for _, row := range d.Query(t, fmt.Sprintf(`SELECT "%s" FROM "%s" ORDER BY id`, strings.Join(names, `", "`), model.name)) {
			for i, name := range names {
				columns[model.name+"."+name] = append(columns[model.name+"."+name], row[i])
			}
		}
	}
	return columns
}

// fill gives most empty tables two rows, or one where a second could be a duplicate.
func fill(t *testing.T, d Database, s *sample) {
	count := func(model *sampleModel) string { return d.Query(t, `SELECT count(*) FROM "`+model.name+`"`)[0][0] }
	for _, model := range s.models {
		if s.chance(5) || count(model) != "0" {
			continue
		}
		parent := "1"
		if model.parent != nil && count(model.parent) == "0" {
			parent = "NULL"
		}
		for id := 1; id <= 2; id++ {
			names, values := `id, "parentId"`, fmt.Sprint(id, ", ", parent)
			for _, field := range model.fields {
				value := pick(s.random, field.kind.values)
				switch {
				case field.optional && s.chance(3):
					value = "NULL"
				case field.kind.spelling == "Kind":
					value = "'" + pick(s.random, s.kinds) + "'"
				}
				names, values = names+", "+field.name, values+", "+value
			}
			d.Query(t, fmt.Sprintf(`INSERT INTO "%s" (%s) VALUES (%s)`, model.name, names, values))
			if slices.ContainsFunc(model.fields, func(f *sampleField) bool { return f.unique }) {
				break
			}
		}
	}
}
