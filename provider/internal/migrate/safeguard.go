package migrate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

const (
	snapshotPoll = 2 * time.Second
	// snapshotLife is how long an unfinished run's snapshot may stand for the same change. An
	// older one lacks too much of what has been written since.
	snapshotLife = time.Hour
	snapshotTime = "20060102-150405"
)

// safeguard takes the cluster's snapshot, and returns once it is whole.
func (m *Migration) safeguard(ctx context.Context) error {
	m.cloud.snapshot = m.nameSnapshot()
	if m.snapshotID != m.cloud.snapshot {
		m.snapshotID = ""
	}
	for {
		// The SDK would wait for a lost answer until the attempt's time is up.
		asking, cancel := context.WithTimeout(ctx, m.limits.ConnectTimeout)
		snapshot, err := m.cloud.account.Snapshot(asking, m.settings.AWS.ClusterARN, m.cloud.snapshot)
		cancel()
		if err != nil {
			failed := *failure.From(err)
			if failed.Kind != failure.Transient {
				m.snapshotID = ""
			}
			return failed.WithDetail("Nothing is dropped without the snapshot.")
		}
		m.snapshotID = m.cloud.snapshot
		if snapshot.Ready {
			m.report.Warn(advice.New("The snapshot %s holds the data that this push discards. It stays until you delete it.", m.snapshotID))
			return nil
		}
		m.report.Status(fmt.Sprintf("Waiting for the snapshot %s: %d%%", m.snapshotID, snapshot.Percent))
		m.options.Clock.Sleep(ctx, snapshotPoll)
	}
}

// nameSnapshot gives every run of one change the same name, so that they share one snapshot.
func (m *Migration) nameSnapshot() string {
	change := sha256.Sum256([]byte(m.settings.AWS.ClusterARN + "\x00" + m.target.Load().params.Database + "\x00" + m.source.Hash()))
	prefix := fmt.Sprintf("dbmigrate-%x-", change[:6])
	earlier := cmp.Or(m.cloud.snapshot, m.snapshotID)
	if taken, err := time.Parse(snapshotTime, strings.TrimPrefix(earlier, prefix)); err == nil && m.options.Clock.Now().Sub(taken) < snapshotLife {
		return earlier
	}
	started := m.options.Started
	if started.IsZero() {
		started = m.options.Clock.Now()
	}
	return prefix + started.UTC().Format(snapshotTime)
}
