package history

import (
	"errors"
	"io"
	"iter"
	"sort"
)

// A page ends at whichever of these it reaches first.
const (
	pageStatements = 1024
	pageBytes      = 1 << 20
)

// statementList gives a script's statements by their places. It keeps one page of them, and splits
// the script again for another, so its memory does not grow with their number.
type statementList struct {
	count int
	pages []page
	// loaded is the statements from place first on.
	loaded []Statement
	first  int
}

type page struct {
	// first is the place of its first statement, and splitter stands before that.
	first    int
	splitter Splitter
	// ordinary says that all its statements are.
	ordinary bool
}

// listStatements goes through the whole script once, and stops at the first statement that check refuses.
func listStatements(splitter Splitter, check func(Statement) error) (*statementList, error) {
	list := &statementList{}
	for {
		next := page{first: list.count, splitter: splitter.Clone(), ordinary: true}
		err := list.load(next.first, splitter)
		for _, statement := range list.loaded {
			if err := check(statement); err != nil {
				return nil, err
			}
			next.ordinary = next.ordinary && statement.ordinary()
		}
		list.pages, list.count = append(list.pages, next), list.count+len(list.loaded)
		if errors.Is(err, io.EOF) {
			return list, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (l *statementList) load(first int, splitter Splitter) (err error) {
	l.first, l.loaded = first, l.loaded[:0]
	for size := 0; err == nil && len(l.loaded) < pageStatements && size < pageBytes; {
		before := len(l.loaded)
		l.loaded, err = splitter.Next(l.loaded)
		for _, statement := range l.loaded[before:] {
			size += len(statement.SQL)
		}
	}
	return err
}

func (l *statementList) pageOf(place int) int {
	return sort.Search(len(l.pages), func(i int) bool { return l.pages[i].first > place }) - 1
}

func (l *statementList) at(place int) Statement {
	if place < l.first || place >= l.first+len(l.loaded) {
		wanted := l.pages[l.pageOf(place)]
		// These statements have been split once, so the only error can be the script's end.
		_ = l.load(wanted.first, wanted.splitter.Clone())
	}
	return l.loaded[place-l.first]
}

// notable yields the statements from one place up to another, but passes over ordinary pages.
func (l *statementList) notable(from, to int) iter.Seq2[int, Statement] {
	return func(yield func(int, Statement) bool) {
		for i, place := l.pageOf(from), from; place < to; i++ {
			end := to
			if i+1 < len(l.pages) {
				end = min(to, l.pages[i+1].first)
			}
			for ; place < end && !l.pages[i].ordinary; place++ {
				if !yield(place, l.at(place)) {
					return
				}
			}
			place = end
		}
	}
}

// note keeps notable from passing over a statement.
func (l *statementList) note(place int) { l.pages[l.pageOf(place)].ordinary = false }
