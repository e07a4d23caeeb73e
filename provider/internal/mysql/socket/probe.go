package socket

import (
	"context"
	"crypto/rand"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// A server blocks an address after max_connect_errors logins in a row, by default 100, have broken
// off. So a probe logs in fully, even after its caller has left, and few are given up for want of a
// greeting: quickProbes soon, in case a held connection is never served, and later ones rarely.
const (
	quickProbes   = 40
	quickGreeting = 500 * time.Millisecond
	slowGreeting  = 15 * time.Second
)

// abandoned counts, for each address, the probes given up since the server last answered.
var abandoned sync.Map

// prober lets probes share the login that has a connection.
type prober struct{ current atomic.Pointer[probe] }

type probe struct {
	done  chan struct{}
	awake bool
}

// Probe reports whether the server is awake.
func (d *Database) Probe(ctx context.Context) bool {
	p := d.prober.current.Load()
	if p == nil {
		p = &probe{done: make(chan struct{})}
		go d.runProbe(ctx, p)
	}
	select {
	case <-p.done:
		return p.awake
	case <-ctx.Done():
		return false
	}
}

func (d *Database) runProbe(caller context.Context, p *probe) {
	defer close(p.done)
	defer d.prober.current.CompareAndSwap(p, nil)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(caller), slowGreeting)
	defer cancel()
	entry, _ := abandoned.LoadOrStore(d.config.Addr, new(atomic.Int64))
	count, connected := entry.(*atomic.Int64), false
	s, err := d.login(ctx, "", func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := d.config.DialFunc(caller, network, address)
		if err != nil {
			return nil, err
		}
		connected = true
		d.prober.current.Store(p)
		if count.Load() >= quickProbes {
			return conn, nil
		}
		return &awaited{conn, time.AfterFunc(quickGreeting, cancel)}, nil
	})
	if err == nil {
		// A proxy takes a login by itself, and even answers SELECT 1. For a lock it must ask a server.
		err = s.Exec(ctx, "SELECT IS_FREE_LOCK('dbmigrate_probe')")
		s.Close(ctx)
	}
	if p.awake = err == nil || !failure.From(err).Asleep; p.awake {
		count.Store(0)
	} else if connected && ctx.Err() != nil {
		count.Add(1)
	}
}

// awaited is a connection whose greeting stops a timer.
type awaited struct {
	net.Conn
	timer *time.Timer
}

func (c *awaited) Read(data []byte) (int, error) {
	defer c.timer.Stop()
	return c.Conn.Read(data)
}

// ProbeWrite is the probe for a server that has taken a login and then cut or refused a change. It
// alters a table that does not exist: a read-only server says so before it looks for the table.
func (d *Database) ProbeWrite(ctx context.Context) bool {
	if !d.Probe(ctx) {
		return false
	}
	// The server has just answered, so this login too is seen through.
	patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	db, err := d.login(patient, d.params.Database, d.config.DialFunc)
	if err != nil {
		return !failure.From(err).Asleep
	}
	defer db.Close(ctx)
	// This is how an Aurora reader differs from the writer.
	if found, err := db.Query(ctx, "SELECT @@innodb_read_only + 0"); err == nil && found[0].Value() == "1" {
		return false
	}
	err = db.Exec(ctx, "ALTER TABLE dbmigrate_probe_"+rand.Text()+" COMMENT ''")
	return err == nil || !failure.From(err).Asleep
}
