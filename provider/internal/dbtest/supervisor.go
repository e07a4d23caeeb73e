package dbtest

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// keepData is a file that tells a supervisor that the server will be started again.
const keepData = "keep"

// supervisor is a script that runs its arguments until its standard input closes. That also happens
// when this process panics or is killed, so no server outlives its tests.
func supervisor(signal string) string {
	return `exec 3<&0; "$@" & server=$!; (read -r _ <&3; kill -` + signal + ` $server) & wait $server; ` +
		`[ -e ` + keepData + ` ] || rm -rf data download`
}

// supervise starts a supervisor, and returns its standard input. It closes exited at the end.
func supervise(cmd *exec.Cmd, exited chan<- struct{}) (io.Closer, error) {
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	return lifeline, nil
}

func awaitReady(exited <-chan struct{}, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		err := try(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-exited:
			return errors.New("exited while starting")
		case <-ctx.Done():
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}
