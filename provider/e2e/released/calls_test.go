package released_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
)

// call is a run of the CLI or an invocation of the function, with its answer. $URL and $PORT stand for the database's.
type call struct {
	// Before is SQL that runs first, Denied an action that IAM refuses, and StackStatus what CloudFormation says.
	Before      string `json:"before,omitempty"`
	Denied      string `json:"denied,omitempty"`
	StackStatus string `json:"stackStatus,omitempty"`
	Asleep      bool   `json:"asleep,omitempty"`

	Args  string `json:"args,omitempty"`
	Event object `json:"event,omitempty"`

	// Exit is 1 for a function's error. Output is text, or decoded JSON.
	Exit   int `json:"exit"`
	Output any `json:"output"`
}

// site is an empty database in an AWS account, with the CLI and the function of one release.
type site struct {
	t             *testing.T
	bin, dir, url string
	proxy         *dbtest.Proxy
	cloud         *awstest.Server
	function      *lambdatest.Function
	names         *strings.Replacer
}

func newSite(t *testing.T, bin string) *site {
	s := &site{t: t, bin: bin, dir: project(t), url: dbtest.Postgres(t).NewDatabase(t), cloud: awstest.New(t)}
	s.proxy = dbtest.NewProxy(t, s.url)
	s.cloud.Host(t, s.proxy.URL)
	_, port, _ := net.SplitHostPort(s.proxy.Addr)
	s.names = strings.NewReplacer("$URL", s.proxy.URL, "$PORT", port)
	// This is where the construct puts a schema.
	write(t, read(t, s.dir, "schema.prisma"), s.dir, "schema/schema.prisma")
	settings := encode(t, object{"schemaPath": "shrunk.prisma", "databaseUrl": s.proxy.URL})
	s.function = lambdatest.Start(t, filepath.Join(bin, "dbmigrate-lambda"), s.dir, append(s.cloud.Env(), "DBMIGRATE_SETTINGS="+settings))
	return s
}

// answer makes the call, and returns it with this release's answer.
func (s *site) answer(c call) call {
	if c.Before != "" {
		dbtest.Exec(s.t, s.url, c.Before)
	}
	s.cloud.Update(func(state *awstest.State) {
		state.Denied, state.StackStatus = map[string]bool{c.Denied: true}, c.StackStatus
	})
	if c.Asleep {
		s.proxy.Sleep(dbtest.Refuse)
		defer s.proxy.Wake()
	}
	if c.Event != nil {
		result := s.function.Invoke([]byte(s.names.Replace(encode(s.t, c.Event))))
		if c.Exit, c.Output = 0, decode[any](s.t, string(result.Payload)); result.Failed {
			c.Exit = 1
		}
		return c
	}
	cmd := exec.CommandContext(s.t.Context(), filepath.Join(s.bin, "dbmigrate"), strings.Fields(s.names.Replace(c.Args))...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, append(s.cloud.Env(), "DATABASE_URL="+s.proxy.URL), s.t.Output()
	output, _ := cmd.Output()
	require.NotNil(s.t, cmd.ProcessState)
	if c.Exit, c.Output = cmd.ProcessState.ExitCode(), string(output); bytes.HasPrefix(output, []byte("{")) {
		c.Output = decode[any](s.t, string(output))
	}
	return c
}

// serveRunner stands between the CLI and its runner function.
func (s *site) serveRunner(reply func(job object) any) {
	s.cloud.Mount("lambda", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		job, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, encode(s.t, reply(decode[object](s.t, string(job)))))
	}))
}

func (s *site) flags(command string) []string {
	help := s.answer(call{Args: command + " --help"}).Output.(string)
	var flags []string
	for _, match := range regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?(--[][a-z-]+=?)`).FindAllStringSubmatch(help, -1) {
		flags = append(flags, match[1])
	}
	return flags
}

func TestCallsGetTheAnswersOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"push", "deploy", "cloudformation", "jobs"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t, built.Dir(t))
			for line := range strings.Lines(read(t, written, name+".jsonl")) {
				old := decode[call](t, line)
				now, what := s.answer(old), old.Args+encode(t, old.Event)
				assert.Equal(t, old.Exit, now.Exit, "%s\n%v", what, now.Output)
				assertKept(t, what, old.Output, now.Output)
			}
		})
	}
}

func TestEachCommandKeepsItsFlags(t *testing.T) {
	s := newSite(t, built.Dir(t))
	for command, flags := range decode[map[string][]string](t, read(t, written, "flags.json")) {
		require.NotEmpty(t, flags)
		assert.Subset(t, s.flags(command), flags, command)
	}
}

// A runner function is deployed apart from its callers, and that of the first release refuses a setting that it does not know.
func TestAFunctionOfTheFirstReleaseStillServes(t *testing.T) {
	s := newSite(t, built.Dir(t))
	jobs := strings.Split(read(t, written, "jobs.jsonl"), "\n")
	for i, line := range strings.Split(strings.TrimSpace(read(t, written, "callers.jsonl")), "\n") {
		old, exchange := decode[call](t, line), decode[call](t, jobs[i])
		s.serveRunner(func(job object) any {
			for _, field := range []string{"command", "planning", "record", "repair"} {
				assertKept(t, field, exchange.Event[field], job[field])
			}
			assertKnown(t, "settings", exchange.Event["settings"], job["settings"])
			assert.Equal(t, unpack(t, exchange.Event["source"]), unpack(t, job["source"]))
			return exchange.Output
		})
		now := s.answer(old)
		assert.Equal(t, old.Exit, now.Exit, old.Args)
		assertKept(t, old.Args, old.Output, now.Output)
	}
}

func assertKnown(t *testing.T, path string, old, now any) {
	fields, _ := now.(object)
	known, _ := old.(object)
	for name, value := range fields {
		assert.Contains(t, known, name, path)
		assertKnown(t, path+"."+name, known[name], value)
	}
}

// A script's list of other checksums may grow at its end, since the first release only looks for one in it.
var alikeChecksums = regexp.MustCompile(`("alike":\[(?:"\w+",){3}"\w+")(?:,"\w+")*`)

// unpack gives a source's format and content, as the compressed bytes depend on the version of Go.
func unpack(t *testing.T, source any) []string {
	format, packed, _ := strings.Cut(source.(string), ":")
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	return []string{format, alikeChecksums.ReplaceAllString(encode(t, decode[any](t, string(content))), "$1")}
}
