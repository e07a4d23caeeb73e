package dbtest

import (
	"context"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Mode is a way of being asleep.
type Mode string

const (
	awake Mode = ""
	// Refuse closes the port, as a new or restarting instance does.
	Refuse Mode = "refuse"
	// Hold accepts connections and serves them only after the wake, as a resuming Aurora does.
	Hold Mode = "hold"
	// Starting answers each login with SQLSTATE 57P03, or with MySQL's error 1053.
	Starting Mode = "starting"
	// Cut serves a connection until the client sends CREATE, ALTER or DROP, then breaks it.
	Cut Mode = "cut"
)

// Modes lists every way that a Proxy can sleep.
var Modes = []Mode{Refuse, Hold, Starting, Cut}

// Proxy stands in front of a server and plays a database that sleeps. It starts awake.
type Proxy struct {
	// URL is the URL that it was made from, pointed at the proxy.
	URL string
	// Addr is its host and port.
	Addr string

	upstream string
	mysql    bool
	ctx      context.Context
	stop     context.CancelFunc

	mu       sync.Mutex
	listener net.Listener // nil while refusing
	mode     Mode
	changed  chan struct{} // closed when mode changes
	cutAfter string
	accepted int
	open     int
	peak     int
}

// NewProxy is StartProxy for one test.
func NewProxy(t testing.TB, databaseURL string) *Proxy {
	t.Helper()
	proxy, err := StartProxy(databaseURL)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}

// StartProxy starts a proxy in front of the server that databaseURL names.
func StartProxy(databaseURL string) (*Proxy, error) {
	target, err := url.Parse(databaseURL)
	if err != nil {
		return nil, err
	}
	listener, err := listen()
	if err != nil {
		return nil, err
	}
	p := &Proxy{
		Addr: listener.Addr().String(), upstream: target.Host, mysql: isMySQL(databaseURL), listener: listener, changed: make(chan struct{}),
	}
	p.ctx, p.stop = context.WithCancel(context.Background())
	target.Host = p.Addr
	p.URL = target.String()
	go p.accept(listener)
	return p, nil
}

// Sleep changes how new connections are met. Those being served go on.
func (p *Proxy) Sleep(mode Mode) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return
	}
	p.mode = mode
	close(p.changed)
	p.changed = make(chan struct{})
	switch {
	case mode == Refuse && p.listener != nil:
		_ = p.listener.Close()
		p.listener = nil
	case mode != Refuse && p.listener == nil:
		listener, err := net.Listen("tcp", p.Addr)
		if err != nil {
			panic("dbtest: the proxy lost its port while asleep: " + err.Error())
		}
		p.listener = listener
		go p.accept(listener)
	}
}

// Wake serves new and held connections.
func (p *Proxy) Wake() { p.Sleep(awake) }

// CutOnceAfter breaks the next connection that sends text, once the server has been given it. With
// "COMMIT", the client cannot know whether its transaction took effect.
func (p *Proxy) CutOnceAfter(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cutAfter = text
}

// Connections counts those accepted so far. Refused ones never reach the proxy.
func (p *Proxy) Connections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.accepted
}

// Open returns how many connections are open now, and the most that ever were.
func (p *Proxy) Open() (now, peak int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.open, p.peak
}

// Close stops the proxy and breaks its connections.
func (p *Proxy) Close() {
	p.Sleep(Refuse)
	p.stop()
}

func (p *Proxy) state() (Mode, <-chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.mode, p.changed
}

func (p *Proxy) accept(listener net.Listener) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		p.mu.Lock()
		p.accepted++
		p.open++
		p.peak = max(p.peak, p.open)
		p.mu.Unlock()
		go func() {
			p.serve(client)
			p.mu.Lock()
			defer p.mu.Unlock()
			p.open--
		}()
	}
}
