// Package lambdatest is a loopback stand-in for AWS Lambda. It runs a real binary under the runtime
// API, and serves the calls with which clients invoke it.
//
//	function := lambdatest.Start(t, built.Lambda(t), dir, cloud.Env())
//	result := function.Invoke([]byte(`{"command": "plan"}`))
//	cloud.Mount("lambda", lambdatest.Handler(map[string]*lambdatest.Function{"migrator": function}))
package lambdatest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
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

// Function starts an execution environment for each invocation that finds none idle, and keeps it warm afterwards.
type Function struct {
	binary, dir string
	env         []string

	mu    sync.Mutex
	state State
	// idle is a part of all.
	all, idle []*sandbox
	logs      bytes.Buffer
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

// Recycle ends the processes, so that the next invocation is a cold start and Logs is complete.
func (f *Function) Recycle() {
	f.mu.Lock()
	all := f.all
	f.all, f.idle = nil, nil
	f.mu.Unlock()
	for _, s := range all {
		s.stop()
	}
}

// Busy reports whether an invocation is under way.
func (f *Function) Busy() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.all) > len(f.idle)
}

func (f *Function) take() (*sandbox, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if n := len(f.idle) - 1; n >= 0 {
		warm := f.idle[n]
		f.idle = f.idle[:n]
		return warm, nil
	}
	started, err := startSandbox(f.binary, f.dir, f.env, logWriter{f})
	if err == nil {
		f.all = append(f.all, started)
	}
	return started, err
}

func (f *Function) release(s *sandbox) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if slices.Contains(f.all, s) {
		f.idle = append(f.idle, s)
	}
}

// Invoke sends one event and waits for the outcome. As in Lambda, nothing that the caller does ends it sooner.
func (f *Function) Invoke(event []byte) Result {
	warm, err := f.take()
	if err != nil {
		return functionError("Runtime.InvalidEntrypoint", err.Error())
	}
	defer f.release(warm)
	var timeout time.Duration
	f.Update(func(s *State) { timeout = s.Timeout })
	call := &invocation{id: rand.Text(), event: event, timeout: timeout, result: make(chan Result, 1)}

	// As in Lambda, the time that the process takes to start is not the invocation's, and has its own limit.
	expired := time.After(time.Minute)
	for next := warm.next; ; {
		select {
		case next <- call:
			next, expired = nil, time.After(timeout)
		case result := <-call.result:
			return result
		case <-expired:
			f.discard(warm)
			return functionError("Sandbox.Timedout",
				fmt.Sprintf("RequestId: %s Error: Task timed out after %.2f seconds", call.id, timeout.Seconds()))
		case <-warm.exited:
			status := warm.process.ProcessState
			f.discard(warm)
			if len(call.result) > 0 {
				return <-call.result
			}
			return functionError("Runtime.ExitError", fmt.Sprintf("RequestId: %s Error: Runtime exited with error: %s", call.id, status))
		}
	}
}

func (f *Function) discard(s *sandbox) {
	s.stop()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.all = slices.DeleteFunc(f.all, func(other *sandbox) bool { return other == s })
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
