// Package lambdatest is a loopback stand-in for AWS Lambda. It runs a real binary under the runtime
// API, and serves the calls with which clients invoke it.
//
//	function := lambdatest.Start(t, lambdatest.Binary(t), dir, cloud.Env())
//	result := function.Invoke([]byte(`{"command": "plan"}`))
//	cloud.Mount("lambda", lambdatest.Handler(map[string]*lambdatest.Function{"migrator": function}))
package lambdatest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"sync"
	"testing"
	"time"
)

// MaxPayload is Lambda's limit on a request, and on a response.
const MaxPayload = 6 << 20

// State is a function's configuration, and how it misbehaves.
type State struct {
	// Timeout is the time that an invocation gets before its process is killed. It starts as 14 minutes.
	Timeout time.Duration
	// Pending says how many more of Handler's calls find the function still being created.
	Pending int
	// Throttled says how many more of Handler's calls are throttled.
	Throttled int
	// Denied makes IAM refuse Handler's calls.
	Denied bool
}

// Result is the outcome of an invocation.
type Result struct {
	// Payload is the response, or if Failed the error's document with its errorType and errorMessage.
	Payload []byte
	// Failed is a function error: the handler returned one, timed out or exited.
	Failed bool
}

// Function has one execution environment, so it serves its invocations in turn, and stays warm between them.
type Function struct {
	binary, dir string
	env         []string

	turn sync.Mutex
	warm *sandbox

	mu    sync.Mutex
	state State
	logs  bytes.Buffer
}

// Start makes a function of binary for the length of the test. dir stands for /var/task.
// The process starts on the first invocation, and inherits no environment but env and Lambda's own variables.
func Start(t testing.TB, binary, dir string, env []string) *Function {
	f := &Function{binary: binary, dir: dir, env: env, state: State{Timeout: 14 * time.Minute}}
	t.Cleanup(func() {
		f.Recycle()
		if t.Failed() {
			t.Logf("the function's logs:\n%s", f.Logs())
		}
	})
	return f
}

// Update reads or changes the state between two calls.
func (f *Function) Update(change func(*State)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.state)
}

// Logs is what the function has written to standard output and standard error so far.
func (f *Function) Logs() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.logs.String()
}

// Recycle ends the process, so that the next invocation is a cold start and Logs is complete.
func (f *Function) Recycle() {
	f.turn.Lock()
	defer f.turn.Unlock()
	f.stop()
}

// Invoke sends one event and waits for the outcome.
func (f *Function) Invoke(event []byte) Result {
	f.turn.Lock()
	defer f.turn.Unlock()
	if f.warm == nil {
		started, err := startSandbox(f.binary, f.dir, f.env, logWriter{f})
		if err != nil {
			return functionError("Runtime.InvalidEntrypoint", err.Error())
		}
		f.warm = started
	}
	var timeout time.Duration
	f.Update(func(s *State) { timeout = s.Timeout })
	call := &invocation{id: rand.Text(), event: event, timeout: timeout, result: make(chan Result, 1)}

	// As in Lambda, the time that the process takes to start is not the invocation's, and has its own limit.
	expired := time.After(time.Minute)
	for next := f.warm.next; ; {
		select {
		case next <- call:
			next, expired = nil, time.After(timeout)
		case result := <-call.result:
			return result
		case <-expired:
			f.stop()
			return functionError("Sandbox.Timedout",
				fmt.Sprintf("RequestId: %s Error: Task timed out after %.2f seconds", call.id, timeout.Seconds()))
		case <-f.warm.exited:
			status := f.warm.process.ProcessState
			f.stop()
			if len(call.result) > 0 {
				return <-call.result
			}
			return functionError("Runtime.ExitError", fmt.Sprintf("RequestId: %s Error: Runtime exited with error: %s", call.id, status))
		}
	}
}

func (f *Function) stop() {
	if f.warm != nil {
		f.warm.stop()
		f.warm = nil
	}
}

func functionError(kind, message string) Result {
	payload, _ := json.Marshal(map[string]string{"errorType": kind, "errorMessage": message})
	return Result{Payload: payload, Failed: true}
}

type logWriter struct{ *Function }

func (w logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.logs.Write(p)
}
