package lambdatest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

type invocation struct {
	id      string
	event   []byte
	timeout time.Duration
	result  chan Result
}

// sandbox is one process, and the runtime API that it polls.
type sandbox struct {
	process *exec.Cmd
	api     *httptest.Server
	next    chan *invocation
	exited  chan struct{}
	current atomic.Pointer[invocation]
}

func startSandbox(binary, dir string, env []string, logs io.Writer) (*sandbox, error) {
	s := &sandbox{process: exec.Command(binary), next: make(chan *invocation), exited: make(chan struct{})}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /2018-06-01/runtime/invocation/next", s.deliver)
	routes.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/response", s.collect(false))
	routes.HandleFunc("POST /2018-06-01/runtime/invocation/{id}/error", s.collect(true))
	s.api = httptest.NewServer(routes)

	s.process.Dir, s.process.Stdout, s.process.Stderr = dir, logs, logs
	s.process.Env = append(append([]string{"AWS_EC2_METADATA_DISABLED=true"}, env...),
		"AWS_LAMBDA_RUNTIME_API="+s.api.Listener.Addr().String(), "LAMBDA_TASK_ROOT="+dir, "AWS_REGION="+awstest.Region)
	if err := s.process.Start(); err != nil {
		s.api.Close()
		return nil, err
	}
	go func() {
		_ = s.process.Wait()
		close(s.exited)
	}()
	return s, nil
}

func (s *sandbox) stop() {
	_ = s.process.Process.Kill()
	<-s.exited
	s.api.Close()
}

func (s *sandbox) deliver(w http.ResponseWriter, r *http.Request) {
	select {
	case call := <-s.next:
		s.current.Store(call)
		w.Header().Set("Lambda-Runtime-Aws-Request-Id", call.id)
		w.Header().Set("Lambda-Runtime-Deadline-Ms", strconv.FormatInt(time.Now().Add(call.timeout).UnixMilli(), 10))
		w.Header().Set("Lambda-Runtime-Invoked-Function-Arn", ARN("function"))
		_, _ = w.Write(call.event)
	case <-r.Context().Done():
	}
}

func (s *sandbox) collect(failed bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		call := s.current.Swap(nil)
		payload, err := io.ReadAll(r.Body)
		switch {
		case err != nil || call == nil || call.id != r.PathValue("id"):
			w.WriteHeader(http.StatusBadRequest)
		case len(payload) > MaxPayload:
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			call.result <- functionError("Function.ResponseSizeTooLarge",
				fmt.Sprintf("Response payload size exceeded maximum allowed payload size (%d bytes).", MaxPayload))
		default:
			w.WriteHeader(http.StatusAccepted)
			call.result <- Result{Payload: payload, Failed: failed}
		}
	}
}
