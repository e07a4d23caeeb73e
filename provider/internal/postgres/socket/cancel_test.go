package socket_test

import (
	"context"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/postgres/socket"
)

func TestCancelRequestIsSeenThroughAfterItsStatementHasEnded(t *testing.T) {
	tap := dbtest.NewTap(t, dbtest.Postgres(t).URL("postgres"))
	params, problems := connection.Resolve(tap.URL, connection.Fields{})
	require.Empty(t, problems)
	ours, poolers := net.Pipe()
	dials := 0
	database, err := socket.New(params, nil, func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials++; dials > 1 {
			return ours, nil
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	})
	require.NoError(t, err)
	db, err := database.Connect(t.Context())
	require.NoError(t, err)
	defer db.Close(t.Context())

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	waited := make(chan error, 1)
	tap.Judge(func(message dbtest.Message) dbtest.Verdict {
		if message.Confirms("SELECT 1") {
			interrupt()
			request := make([]byte, 16)
			_, err := io.ReadFull(poolers, request)
			assert.NoError(t, err)
			go func() {
				_ = poolers.SetDeadline(time.Now().Add(200 * time.Millisecond))
				_, err := poolers.Read(request)
				_ = poolers.Close()
				waited <- err
			}()
		}
		return dbtest.Pass
	})
	_ = db.Exec(ctx, "SELECT 1")
	assert.ErrorIs(t, <-waited, os.ErrDeadlineExceeded, "the client must not be the one to hang up")
}
