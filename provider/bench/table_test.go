package bench

import (
	"fmt"
	"slices"
	"strings"
)

// samples are the results of one measurement's runs.
type samples []float64

func (s *samples) add(value float64) { *s = append(*s, value) }

func (s *samples) median() float64 { return slices.Sorted(slices.Values(*s))[len(*s)/2] }

// heading starts a Markdown table, whose rows are printed as they are measured.
func heading(title string, columns ...string) {
	fmt.Printf("\n%s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func row(format string, values ...any) { fmt.Printf("| "+format+" |\n", values...) }
