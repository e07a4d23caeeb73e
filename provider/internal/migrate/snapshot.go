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
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/locate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/report"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/source"
)

const (
	snapshotPoll = 2 * time.Second
	// snapshotLife is how long an unfinished run's snapshot may stand for the same change. An
	// older one lacks too much of what has been written since.
	snapshotLife = time.Hour
	snapshotTime = "20060102-150405"
)

// clusterSnapshot is the one that is taken before a change's approved loss.
type clusterSnapshot struct {
	settings settings.Settings
	source   *source.Source
	report   report.Reporter
	clock    retry.Clock
	// started is when the change began, or zero for now.
	started time.Time
	// requested is the name under which a snapshot is asked for, and id that of one which RDS has confirmed.
	requested, id string
}

// take asks for the snapshot, and returns once it is whole.
func (c *clusterSnapshot) take(ctx context.Context, locator *locate.Locator) error {
	account, err := locator.Account(ctx)
	if err != nil {
		return err
	}
	c.requested = c.name(locator.Last().Params.Database)
	if c.id != c.requested {
		c.id = ""
	}
	for {
		// The SDK would wait for a lost answer until the attempt's time is up.
		asking, cancel := context.WithTimeout(ctx, c.settings.Limits().ConnectTimeout)
		snapshot, err := account.Snapshot(asking, c.settings.AWS.ClusterARN, c.requested)
		cancel()
		if err != nil {
			failed := *failure.From(err)
			if failed.Kind != failure.Transient {
				c.id = ""
			}
			return failed.WithDetail("Nothing is dropped without the snapshot.")
		}
		c.id = c.requested
		if snapshot.Ready {
			c.report.Warn(advice.New("The snapshot %s holds the data that this run discards. It stays until you delete it.", c.id))
			return nil
		}
		c.report.Status(fmt.Sprintf("Waiting for the snapshot %s: %d%%", c.id, snapshot.Percent))
		c.clock.Sleep(ctx, snapshotPoll)
	}
}

// name gives every run of one change the same name, so that they share one snapshot.
func (c *clusterSnapshot) name(database string) string {
	change := sha256.Sum256([]byte(c.settings.AWS.ClusterARN + "\x00" + database + "\x00" + c.source.Hash()))
	prefix := fmt.Sprintf("dbmigrate-%x-", change[:6])
	earlier := cmp.Or(c.requested, c.id)
	if taken, err := time.Parse(snapshotTime, strings.TrimPrefix(earlier, prefix)); err == nil && c.clock.Now().Sub(taken) < snapshotLife {
		return earlier
	}
	started := c.started
	if started.IsZero() {
		started = c.clock.Now()
	}
	return prefix + started.UTC().Format(snapshotTime)
}
