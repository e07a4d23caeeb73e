package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/graph"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// of reads edges such as "ab", from a to b, oldest first. A third letter is an invariant.
func of(edges string) graph.Graph {
	var all []graph.Edge
	for i, name := range strings.Fields(edges) {
		all = append(all, graph.Edge{
			Name: name, From: name[:1], To: name[1:2], Invariants: strings.Split(name[2:], ""), CreatedAt: fmt.Sprint(i),
		})
	}
	return graph.New(all)
}

func names(edges []graph.Edge) string {
	return strings.Join(sqltext.Each(edges, func(edge graph.Edge) string { return edge.Name }), " ")
}

func TestPath(t *testing.T) {
	for _, c := range []struct{ edges, from, to, invariants, path, rivals string }{
		{"ab bc cd", "b", "d", "", "bc cd", ""},
		{"ab bc ac", "a", "c", "", "ac", ""},
		{"ac ab bd cd", "a", "d", "", "ac cd", "bd"},
		{"ac abX bd cd", "a", "d", "X", "abX bd", ""},
		{"ab bbX", "a", "b", "", "ab", ""},
		{"ab bbX bbY", "b", "b", "X Y", "bbX bbY", "bbX"},
		{"ab ba", "b", "a", "", "ba", ""},
	} {
		path, found := of(c.edges).Path(c.from, c.to, strings.Fields(c.invariants))
		assert.Equal(t, []any{true, c.path, c.rivals}, []any{found, names(path.Edges), names(path.Rivals)}, c.edges)
	}
	_, found := of("ab ac").Path("b", "c", nil)
	assert.False(t, found)
	_, found = of("ab acX").Path("a", "b", []string{"X"})
	assert.False(t, found)
}

func TestEnds(t *testing.T) {
	for edges, ends := range map[string]string{
		"ab bc": "bc", "ab bc ac": "ac", "ab bbX": "bbX", "ab bc cb bd": "bd", "ab ac bd cd": "cd",
		"ab ac": "ab ac", "ab bc cb": "bc cb", "ab bd bc cb": "bc bd cb", "ab bc cb ad": "ad bc cb",
	} {
		assert.Equal(t, ends, names(of(edges).Ends()), edges)
	}
}
