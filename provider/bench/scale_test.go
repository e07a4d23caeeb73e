package bench

import "testing"

func BenchmarkScale(b *testing.B) {
	server := durable(b)
	var small, large growth
	smallSchema, largeSchema := generated(b, sizes[1]), generated(b, sizes[2])
	for range 3 {
		small.measure(b, ours(smallSchema), server.NewDatabase(b))
		large.measure(b, ours(largeSchema), server.NewDatabase(b))
	}
	heading("Scale", "Work", "300 models", "3,000 models", "Growth")
	compare := func(work, format string, small, large samples) {
		row("%s | "+format+" | "+format+" | %.1f times", work, small.median(), large.median(), large.median()/small.median())
	}
	compare("Fresh push", "%.2f s", small.fresh, large.fresh)
	compare("Its peak memory", "%.0f MB", small.freshPeak, large.freshPeak)
	compare("Push with nothing to do", "%.2f s", small.idle, large.idle)
	compare("Its peak memory", "%.0f MB", small.idlePeak, large.idlePeak)
}

// growth is what is measured at one size.
type growth struct{ fresh, freshPeak, idle, idlePeak samples }

func (g *growth) measure(b *testing.B, push program, database string) {
	seconds, megabytes := push.usage(b, database)
	g.fresh.add(seconds)
	g.freshPeak.add(megabytes)
	seconds, megabytes = push.usage(b, database)
	g.idle.add(seconds)
	g.idlePeak.add(megabytes)
}
