package dbtest

import (
	"bytes"
	"context"
	"io"
	"net"
	"regexp"

	"github.com/jackc/pgx/v5/pgproto3"
)

const cannotConnectNow = "57P03"

// ddl matches at the start of a statement only, which follows a NUL, a length or a command in the protocol.
var ddl = regexp.MustCompile(`(?s)(\x00\x03?|Q\x00...|;\s*)(CREATE|ALTER|DROP) `)

func (p *Proxy) serve(client net.Conn) {
	ctx, hangUp := context.WithCancel(p.ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = client.Close() })

	// Reading ahead notices a client that gives up while it is held.
	chunks := make(chan []byte, 16)
	gone := make(chan struct{})
	go func() {
		defer close(gone)
		defer close(chunks)
		_, _ = io.Copy(chunkWriter{ctx, chunks}, client)
	}()

	mode, changed := p.state()
	for mode == Hold {
		select {
		case <-changed:
			mode, changed = p.state()
		case <-gone:
			return
		}
	}
	switch {
	case mode == Refuse:
	case mode == Starting && p.mysql:
		_, _ = client.Write(MySQLRefusal(1053, "Server shutdown in progress"))
	case mode == Starting:
		answerStarting(client, chunks)
	default:
		p.relay(client, chunks, mode == Cut)
	}
}

type chunkWriter struct {
	ctx    context.Context
	chunks chan<- []byte
}

func (w chunkWriter) Write(data []byte) (int, error) {
	select {
	case w.chunks <- bytes.Clone(data):
		return len(data), nil
	case <-w.ctx.Done():
		return 0, w.ctx.Err()
	}
}

// answerStarting declines encryption, as a server without it does, and rejects the login.
func answerStarting(client net.Conn, chunks <-chan []byte) {
	const encryptionRequestSize = 8
	for chunk := range chunks {
		if len(chunk) == encryptionRequestSize {
			_, _ = client.Write([]byte("N"))
			continue
		}
		rejection, _ := (&pgproto3.ErrorResponse{
			Severity: "FATAL", Code: cannotConnectNow, Message: "the database system is starting up",
		}).Encode(nil)
		_, _ = client.Write(rejection)
		return
	}
}

func (p *Proxy) relay(client net.Conn, chunks <-chan []byte, cutAtDDL bool) {
	server, err := net.Dial("tcp", p.upstream)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	for chunk := range chunks {
		cut := cutAtDDL && ddl.Match(chunk) || p.takeCut(chunk)
		if cut {
			// The client goes first, so that it never sees the answer.
			_ = client.Close()
		}
		if _, err := server.Write(chunk); err != nil || cut {
			return
		}
	}
}

func (p *Proxy) takeCut(chunk []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cutAfter == "" || !bytes.Contains(chunk, []byte(p.cutAfter)) {
		return false
	}
	p.cutAfter = ""
	return true
}
