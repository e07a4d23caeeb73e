package graph

import (
	"slices"
	"strings"
)

// Path is the migrations to run, in order.
type Path struct {
	Edges []Edge
	// Rivals are migrations by which another path, just as short, joins this one.
	Rivals []Edge
}

// place is a contract, with the invariants that are still to be provided.
type place struct{ hash, missing string }

// visit is how a place was first reached.
type visit struct {
	place
	previous *visit
	by       Edge
	depth    int
	rivals   []Edge
}

// Path returns the shortest path that provides all the invariants. Among equals it is the one that Prisma takes: at each fork,
// a migration that provides a missing invariant comes first, and then the oldest.
func (g Graph) Path(from, to string, invariants []string) (Path, bool) {
	// An invariant's name has no spaces.
	start := &visit{place: place{from, strings.Join(invariants, " ")}}
	visits := map[place]*visit{start.place: start}
	for queue := []*visit{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.place == (place{hash: to}) {
			return at.path(), true
		}
		for _, provides := range []bool{true, false} {
			for _, edge := range g.leaving[at.hash] {
				next := at.after(edge)
				if provides != (next.missing != at.missing) {
					continue
				}
				if known := visits[next]; known == nil {
					visits[next] = &visit{place: next, previous: at, by: edge, depth: at.depth + 1}
					queue = append(queue, visits[next])
				} else if known.depth == at.depth+1 {
					known.rivals = append(known.rivals, edge)
				}
			}
		}
	}
	return Path{}, false
}

func (p place) after(edge Edge) place {
	missing := slices.DeleteFunc(strings.Fields(p.missing), func(name string) bool { return slices.Contains(edge.Invariants, name) })
	return place{edge.To, strings.Join(missing, " ")}
}

func (v *visit) path() (path Path) {
	for ; v.previous != nil; v = v.previous {
		path.Edges, path.Rivals = append(path.Edges, v.by), append(path.Rivals, v.rivals...)
	}
	slices.Reverse(path.Edges)
	return path
}
