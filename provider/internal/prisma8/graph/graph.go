// Package graph finds the way through one contract space's migrations. Its nodes are storage hashes, and each migration is an edge.
package graph

import (
	"cmp"
	"maps"
	"slices"
)

// Edge is one migration. Its JSON is kept in users' state.
type Edge struct {
	// Name is that of its folder, and Hash is its migrationHash.
	Name      string `json:"name"`
	Hash      string `json:"hash"`
	From      string `json:"from"`
	To        string `json:"to"`
	CreatedAt string `json:"createdAt"`
	// Invariants name the data changes that it makes.
	Invariants []string `json:"invariants,omitempty"`
	// Losses and AccessChanges are the labels of the operations that a database's policies may forbid.
	Losses        []string `json:"losses,omitempty"`
	AccessChanges []string `json:"accessChanges,omitempty"`
	// Unfilled says that it has no operations yet, since its source still has a placeholder.
	Unfilled bool `json:"unfilled,omitempty"`
}

// Graph is a space's migrations.
type Graph struct {
	// edges are oldest first, and so are those of each node.
	edges             []Edge
	leaving, arriving map[string][]Edge
}

// New takes the edges in any order.
func New(edges []Edge) Graph {
	g := Graph{leaving: map[string][]Edge{}, arriving: map[string][]Edge{}}
	g.edges = slices.SortedFunc(slices.Values(edges), func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.To, b.To), cmp.Compare(a.Hash, b.Hash))
	})
	for _, edge := range g.edges {
		g.leaving[edge.From], g.arriving[edge.To] = append(g.leaving[edge.From], edge), append(g.arriving[edge.To], edge)
	}
	return g
}

// Has reports whether a migration starts or ends at a hash.
func (g Graph) Has(hash string) bool { return len(g.leaving[hash])+len(g.arriving[hash]) > 0 }

// Ends returns the newest migration to each contract at which the history may be meant to stop. If there is just one, all the others
// lead to it. A loop with no way out has several, and so does one that the newest migration closes, as a rollback does.
func (g Graph) Ends() []Edge {
	moves := func(edge Edge) bool { return edge.From != edge.To }
	ends := map[string]bool{}
	for hash := range g.arriving {
		if !slices.ContainsFunc(g.leaving[hash], moves) {
			ends[hash] = true
		}
	}
	leadOut := g.leadingTo(slices.Collect(maps.Keys(ends))...)
	for _, edge := range slices.Backward(g.edges) {
		if moves(edge) {
			if g.leadingTo(edge.From)[edge.To] {
				ends[edge.From], ends[edge.To] = true, true
			}
			break
		}
	}
	var last []Edge
	for hash, edges := range g.arriving {
		if ends[hash] || !leadOut[hash] && g.inLoop(hash) {
			last = append(last, edges[len(edges)-1])
		}
	}
	slices.SortFunc(last, func(a, b Edge) int { return cmp.Compare(a.Name, b.Name) })
	return last
}

func (g Graph) inLoop(hash string) bool {
	before := g.leadingTo(hash)
	return slices.ContainsFunc(g.leaving[hash], func(edge Edge) bool { return edge.To != hash && before[edge.To] })
}

// leadingTo is the hashes themselves, and all from which one of them can be reached.
func (g Graph) leadingTo(hashes ...string) map[string]bool {
	found := map[string]bool{}
	for ; len(hashes) > 0; hashes = hashes[1:] {
		if hash := hashes[0]; !found[hash] {
			found[hash] = true
			for _, edge := range g.arriving[hash] {
				hashes = append(hashes, edge.From)
			}
		}
	}
	return found
}
