package dbtest

import (
	"bufio"
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"
)

// Refusal is the error with which a Pooler answers.
type Refusal struct {
	// Code is a SQLSTATE, or MySQL's number.
	Code, Message string
	// AtLogin refuses logins. Otherwise they go through, and each query is refused.
	AtLogin bool
}

// Pooler stands in front of a server without TLS, and plays a pooler that has no connection to lend.
type Pooler struct {
	// URL is the URL that it was made from, pointed at the pooler.
	URL     string
	refusal atomic.Pointer[Refusal]
	refused atomic.Int64
}

// NewPooler starts a pooler that refuses until it is woken.
func NewPooler(t testing.TB, databaseURL string, refusal Refusal) *Pooler {
	t.Helper()
	target, err := url.Parse(databaseURL)
	require.NoError(t, err)
	listener, err := listen()
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	upstream, p := target.Host, &Pooler{}
	target.Host = listener.Addr().String()
	p.URL = target.String()
	p.refusal.Store(&refusal)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go p.serve(t.Context(), client, upstream, isMySQL(databaseURL))
		}
	}()
	return p
}

// Wake ends the refusals.
func (p *Pooler) Wake() { p.refusal.Store(nil) }

// Refused counts the refusals so far.
func (p *Pooler) Refused() int { return int(p.refused.Load()) }

// refuses returns the refusal for a login or for a query, if there is one.
func (p *Pooler) refuses(login bool) *Refusal {
	refusal := p.refusal.Load()
	if refusal == nil || refusal.AtLogin != login {
		return nil
	}
	p.refused.Add(1)
	return refusal
}

func (p *Pooler) serve(ctx context.Context, client net.Conn, upstream string, mysql bool) {
	defer client.Close()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	if mysql {
		if refusal := p.refuses(true); refusal != nil {
			_, _ = client.Write(refusal.mysqlPacket(0))
			return
		}
	}
	server, err := net.Dial("tcp", upstream)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	if mysql {
		p.carryMySQL(client, server)
	} else {
		p.carryPostgres(client, server)
	}
}

func (r Refusal) mysqlPacket(sequence byte) []byte {
	number, _ := strconv.ParseUint(r.Code, 10, 16)
	packet := MySQLRefusal(uint16(number), r.Message)
	packet[3] = sequence
	return packet
}

func (p *Pooler) carryMySQL(client, server net.Conn) {
	const headerSize, query = 4, 3
	for {
		packet := make([]byte, headerSize)
		if _, err := io.ReadFull(client, packet); err != nil {
			return
		}
		packet = append(packet, make([]byte, binary.LittleEndian.Uint32(packet)&0xffffff)...)
		if _, err := io.ReadFull(client, packet[headerSize:]); err != nil {
			return
		}
		if packet[3] == 0 && packet[headerSize] == query {
			if refusal := p.refuses(false); refusal != nil {
				_, _ = client.Write(refusal.mysqlPacket(1))
				continue
			}
		}
		_, _ = server.Write(packet)
	}
}

func (p *Pooler) carryPostgres(client, server net.Conn) {
	in := bufio.NewReader(client)
	for typed := false; ; {
		raw, message, err := readMessage(in, typed)
		if err != nil {
			return
		}
		if !typed && binary.BigEndian.Uint32(raw[4:]) == tlsRequest {
			_, _ = client.Write([]byte("N"))
			continue
		}
		if !typed || message.Type == 'P' {
			if refusal := p.refuses(!typed); refusal != nil {
				answer, _ := (&pgproto3.ErrorResponse{Severity: "FATAL", Code: refusal.Code, Message: refusal.Message}).Encode(nil)
				_, _ = client.Write(answer)
				// Closing with the client's data unread would reset the connection, and lose the answer.
				_, _ = io.Copy(io.Discard, in)
				return
			}
		}
		typed = true
		_, _ = server.Write(raw)
	}
}
