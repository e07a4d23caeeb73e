package history

import (
	"errors"
	"io"
	"iter"
	"sort"
)

// A page ends at whichever of these limits it reaches first.
const (
	pageStatements = 1024
	pageBytes      = 1 << 20
)

// statementList gives a script's statements by their indexes. It keeps one page of them, and splits
// the script again for another, so its memory does not grow with their number.
type statementList struct {
	count int
	pages []page
	// loaded is the page in memory, and first is the index of its first statement.
	loaded []Statement
	first  int
}

type page struct {
	// first is the index of its first statement, and splitter stands just before that statement.
	first    int
	splitter Splitter
	// ordinary says that all its statements are ordinary.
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

func (l *statementList) pageOf(index int) int {
	return sort.Search(len(l.pages), func(i int) bool { return l.pages[i].first > index }) - 1
}

func (l *statementList) at(index int) Statement {
	if index < l.first || index >= l.first+len(l.loaded) {
		wanted := l.pages[l.pageOf(index)]
		// These statements have been split once, so the only error can be the script's end.
		_ = l.load(wanted.first, wanted.splitter.Clone())
	}
	return l.loaded[index-l.first]
}

// skippingOrdinary yields the statements from one index up to another, but skips the pages that have only ordinary ones.
func (l *statementList) skippingOrdinary(from, to int) iter.Seq2[int, Statement] {
	return func(yield func(int, Statement) bool) {
		for i, index := l.pageOf(from), from; index < to; i++ {
			end := to
			if i+1 < len(l.pages) {
				end = min(to, l.pages[i+1].first)
			}
			for ; index < end && !l.pages[i].ordinary; index++ {
				if !yield(index, l.at(index)) {
					return
				}
			}
			index = end
		}
	}
}

// neverSkip makes skippingOrdinary yield a statement.
func (l *statementList) neverSkip(index int) { l.pages[l.pageOf(index)].ordinary = false }
