package dbtest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

// listen takes a loopback port below the ephemeral range. The kernel never hands such a port to an
// outgoing connection, so it is still free after a pause, and a dial to it cannot connect to itself.
func listen() (listener net.Listener, err error) {
	for range 100 {
		port := 10000 + rand.IntN(22000)
		if listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port))); err == nil {
			return listener, nil
		}
	}
	return nil, fmt.Errorf("no free port: %w", err)
}

func freePort() (int, error) {
	listener, err := listen()
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
