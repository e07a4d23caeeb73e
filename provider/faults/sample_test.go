package faults_test

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// kind is a way to disturb a push.
type kind struct {
	// percent is its share of the faults.
	percent int
	server  *dbtest.Server
	pooled  bool
	// atCommits adds to the sample each moment between a COMMIT and its reply.
	atCommits bool
}

// fault is one disturbed push.
type fault struct {
	*rig
	// point is the number of the message at which it strikes.
	point int
	dice  *rand.Rand
}

func variable(t *testing.T, name, otherwise string) int {
	value, err := strconv.Atoi(cmp.Or(os.Getenv(name), otherwise))
	require.NoError(t, err, name)
	return value
}

// each runs the kind's share of faults, spread over the scenarios, and none twice at one message.
// The seed and a subtest's name decide its fault, so -run repeats it.
func (k kind) each(t *testing.T, run func(*testing.T, fault)) {
	total, seed := variable(t, "DBMIGRATE_FAULTS", "70"), variable(t, "DBMIGRATE_FAULTS_SEED", "1")
	dice := func(t *testing.T) *rand.Rand {
		return rand.New(rand.NewPCG(uint64(seed), uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
	}
	if k.server == nil {
		k.server = dbtest.Postgres(t)
	}
	all, count := scenarios(t), 0
	dice(t).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	// A small sample does not reach every scenario. Those with a path of their own come first.
	slices.SortStableFunc(all, func(a, b scenario) int { return cmp.Compare(b.says, a.says) })
	for place, s := range all {
		share := (max(1, total*k.percent/100) + len(all) - 1 - place) / len(all)
		if share == 0 {
			break
		}
		t.Run(s.name, func(t *testing.T) {
			r := newRig(t, k.server, s, k.pooled)
			points := dice(t).Perm(len(r.messages))[:min(share, len(r.messages))]
			for i, message := range r.messages {
				if k.atCommits && message.Confirms("COMMIT") && !slices.Contains(points, i) {
					points = append(points, i)
				}
			}
			t.Logf("%d of %d messages", len(points), len(r.messages))
			for _, point := range points {
				t.Run(fmt.Sprint("at_", point), func(t *testing.T) {
					count++
					r.ask(t, r.setup)
					run(t, fault{r, point, dice(t)})
				})
			}
		})
	}
	t.Logf("%d faults, seed %d", count, seed)
}

// at has strike decide on the fault's message. The returned function checks that it did.
func (f fault) at(t *testing.T, strike func(dbtest.Message) dbtest.Verdict) (struck func()) {
	seen := 0
	f.tap.Judge(func(message dbtest.Message) dbtest.Verdict {
		if seen++; seen != f.point+1 {
			return dbtest.Pass
		}
		return strike(message)
	})
	return func() {
		f.tap.Judge(nil)
		require.Greater(t, seen, f.point, "the push ended before the fault")
	}
}

// disturb pushes with a fault. Half of the pushes may retry, and those must succeed.
func (f fault) disturb(t *testing.T, strike func(dbtest.Message) dbtest.Verdict) {
	attempts := []int{once, persistent}[f.dice.IntN(2)]
	if f.messages[f.point].Confirms("COMMIT") {
		// A retry would hide what the push says when it cannot know.
		attempts = once
	}
	struck := f.at(t, strike)
	outcome, err := f.push(t.Context(), attempts, nil)
	struck()
	if attempts == persistent {
		require.NoError(t, err)
	}
	f.judge(t, outcome, err)
}
