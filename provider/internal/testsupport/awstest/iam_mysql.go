package awstest

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"slices"
	"testing"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
)

// tlsCapability is in the second byte of MySQL's capability flags.
const tlsCapability = 0x08

// NewMySQLIAMGate is NewIAMGate for MySQL's protocol. On the server, the user must have no password.
func NewMySQLIAMGate(t testing.TB, upstream *dbtest.MySQLServer, granted func(token, accessKey string) bool) *IAMGate {
	return newGate(t, granted, func(g *IAMGate, client net.Conn) {
		defer client.Close()
		if server, err := net.Dial("tcp", upstream.Addr()); err == nil {
			defer server.Close()
			g.serveMySQL(t.Context(), client, server)
		}
	})
}

func (g *IAMGate) serveMySQL(ctx context.Context, plain, server net.Conn) {
	// The flags follow the version, the connection's number and the start of the challenge.
	const flagsAfterVersion, fixedPart = 14, 32
	greeting := readPacket(server)
	if greeting == nil {
		return
	}
	greeting[bytes.IndexByte(greeting, 0)+flagsAfterVersion+1] |= tlsCapability
	writePacket(plain, 0, greeting)
	if request := readPacket(plain); len(request) != fixedPart {
		return
	}
	client := tls.Server(plain, g.security)
	login := readPacket(client)
	if login == nil {
		return
	}
	user, rest, _ := bytes.Cut(login[fixedPart:], []byte{0})
	writePacket(client, 3, []byte("\xfemysql_clear_password\x00"))
	token := string(bytes.TrimSuffix(readPacket(client), []byte{0}))
	if accessKey, valid := g.verify(ctx, token, string(user)); !valid || !g.granted(token, accessKey) {
		writePacket(client, 5, []byte("\xff\x15\x04#28000Access denied for user '"+string(user)+"' (using password: YES)"))
		return
	}
	login[1] &^= tlsCapability
	writePacket(server, 1, slices.Concat(login[:fixedPart], user, []byte{0, 0}, rest[1+rest[0]:]))
	writePacket(client, 5, readPacket(server))
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}

// readPacket returns nil if the connection ends first.
func readPacket(conn net.Conn) []byte {
	var header [4]byte
	if _, err := io.ReadFull(conn, header[:]); err != nil {
		return nil
	}
	payload := make([]byte, int(header[0])|int(header[1])<<8|int(header[2])<<16)
	if _, err := io.ReadFull(conn, payload); err != nil {
		return nil
	}
	return payload
}

func writePacket(conn net.Conn, sequence byte, payload []byte) {
	_, _ = conn.Write(append([]byte{byte(len(payload)), byte(len(payload) >> 8), 0, sequence}, payload...))
}
