package bench

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// link is a proxy that puts a PostgreSQL server at a distance, and counts round trips: each TCP
// handshake, and each message that calls for an answer. A client that sends two of those without
// waiting is charged for both, so the count is never too low.
type link struct {
	url      string
	upstream string
	latency  time.Duration
	trips    atomic.Int64
}

func newLink(t testing.TB, database string, latency time.Duration) *link {
	address, err := url.Parse(database)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	l := &link{upstream: address.Host, latency: latency}
	address.Host = listener.Addr().String()
	l.url = address.String()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go l.serve(client)
		}
	}()
	return l
}

func (l *link) serve(client net.Conn) {
	defer client.Close()
	l.trips.Add(1)
	time.Sleep(l.latency)
	server, err := net.Dial("tcp", l.upstream)
	if err != nil {
		return
	}
	toServer, toClient := l.delayed(server), l.delayed(client)
	go func() {
		defer close(toClient)
		_, _ = io.Copy(toClient, server)
	}()
	defer close(toServer)
	l.count(bufio.NewReaderSize(io.TeeReader(client, toServer), 1<<16))
}

// count reads a client's messages to their end. The server must not offer TLS.
func (l *link) count(client *bufio.Reader) {
	// The messages before the login have no type: they start with their length, whose first byte is 0.
	const answered = "\x00pQS" // Those, a password, a simple query and Sync. No one waits for the answer to a Flush.
	for {
		kind, err := client.ReadByte()
		if err != nil {
			return
		}
		if kind == 0 {
			_ = client.UnreadByte()
		}
		if strings.IndexByte(answered, kind) >= 0 {
			l.trips.Add(1)
		}
		var length int32
		if binary.Read(client, binary.BigEndian, &length) != nil {
			return
		}
		_, _ = client.Discard(int(length) - 4)
	}
}

// wire carries packets one way. As on a network, many are under way at once.
type wire chan packet

type packet struct {
	sent time.Time
	data []byte
}

func (w wire) Write(data []byte) (int, error) {
	w <- packet{time.Now(), bytes.Clone(data)}
	return len(data), nil
}

func (l *link) delayed(to io.WriteCloser) wire {
	packets := make(wire, 4096)
	go func() {
		defer to.Close()
		for p := range packets {
			time.Sleep(time.Until(p.sent.Add(l.latency / 2)))
			_, _ = to.Write(p.data)
		}
	}()
	return packets
}
