package dbtest

import (
	"context"
	"net"
	"sync/atomic"
)

// Dialer plays the faults that a proxy cannot, because they come before there is a connection.
// It starts asleep. Awake, it dials for real.
type Dialer struct {
	fault func(ctx context.Context, address string) error
	awake atomic.Bool
	dials atomic.Int64
}

// DropPackets returns a dialer whose dials hang until their context ends. One that began before the
// wake stays lost, as the kernel may not send its SYN again for many seconds.
func DropPackets() *Dialer {
	return &Dialer{fault: func(ctx context.Context, _ string) error {
		<-ctx.Done()
		return ctx.Err()
	}}
}

// FailDNS returns a dialer for which no name resolves.
func FailDNS() *Dialer {
	return &Dialer{fault: func(_ context.Context, address string) error {
		host, _, _ := net.SplitHostPort(address)
		return &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}}
}

// DialContext has the signature of net.Dialer's.
func (d *Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	d.dials.Add(1)
	if !d.awake.Load() {
		return nil, &net.OpError{Op: "dial", Net: network, Err: d.fault(ctx, address)}
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Wake lets later dials through.
func (d *Dialer) Wake() { d.awake.Store(true) }

// Dials counts the dials so far, failed ones too.
func (d *Dialer) Dials() int { return int(d.dials.Load()) }
