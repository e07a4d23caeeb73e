//go:build cdk

package cdk_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/built"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/lambdatest"
)

type props = map[string]any

// release is one synthesis, as testdata/stacks.ts prints it.
type release struct {
	// Contract has the properties of the ContractPhase, which a migration with phase expand gets.
	Properties, Contract props
	Functions            map[string]struct {
		Zip string
		Env map[string]string
	}
}

// response is what CloudFormation is told, and how many polls came before.
type response struct {
	Status, Reason, PhysicalResourceID string
	Data                               map[string]any
	polls                              int
}

// stack plays CloudFormation for one migration.
type stack struct {
	cloud    *awstest.Server
	proxy    *dbtest.Proxy
	releases map[string]release
	// current is the release that was last sent, and handler its migrating function.
	current     string
	handler     *lambdatest.Function
	physicalIDs map[string]string
	// requests and answers are the two ends of the Provider framework.
	requests io.Writer
	answers  *bufio.Scanner
}

func newStack(t *testing.T, url string, versions map[string]props) *stack {
	s := &stack{cloud: awstest.New(t), proxy: dbtest.NewProxy(t, url), physicalIDs: map[string]string{}}
	s.cloud.Host(t, s.proxy.URL)
	s.startFramework(t)
	host, port, err := net.SplitHostPort(s.proxy.Addr)
	require.NoError(t, err)
	input, err := json.Marshal(props{"outdir": t.TempDir(), "versions": versions, "values": props{
		"AWS::Partition": "aws", "AWS::Region": awstest.Region, "AWS::AccountId": "123456789012",
		"AWS::RDS::DBCluster":                         awstest.ClusterID,
		"AWS::RDS::DBCluster.DBClusterArn":            awstest.ClusterARN,
		"AWS::RDS::DBCluster.DBClusterResourceId":     "cluster-1",
		"AWS::RDS::DBCluster.Endpoint.Address":        host,
		"AWS::RDS::DBCluster.Endpoint.Port":           port,
		"AWS::RDS::DBInstance":                        awstest.InstanceID,
		"AWS::RDS::DBInstance.DbiResourceId":          "db-1",
		"AWS::RDS::DBInstance.Endpoint.Address":       host,
		"AWS::RDS::DBInstance.Endpoint.Port":          port,
		"AWS::SecretsManager::SecretTargetAttachment": awstest.ManagedSecretARN,
		"AWS::Lambda::Function.Arn":                   lambdatest.ARN("framework"),
	}})
	require.NoError(t, err)
	synth := inProject(t, s.cloud, "node", "bin/stacks.js")
	synth.Stdin = bytes.NewReader(input)
	require.NoError(t, json.Unmarshal(output(t, synth), &s.releases))
	return s
}

// install runs a release's functions from their own zips, with this machine's build in place of the arm64 one.
func (s *stack) install(t *testing.T, version string) {
	functions := map[string]*lambdatest.Function{}
	for name, function := range s.releases[version].Functions {
		archive, err := zip.OpenReader(function.Zip)
		require.NoError(t, err)
		defer archive.Close()
		bootstrap, err := fs.Stat(archive, "bootstrap")
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o755), bootstrap.Mode())
		dir := t.TempDir()
		require.NoError(t, os.CopyFS(dir, archive))
		env := s.cloud.Env()
		for key, value := range function.Env {
			env = append(env, key+"="+value)
		}
		functions[name] = lambdatest.Start(t, built.Lambda(t), dir, env)
	}
	s.handler = functions["isComplete"]
	s.cloud.Mount("lambda", lambdatest.Handler(functions))
}

// send deploys a release while the stack has a status. The database sleeps until the first poll has failed.
func (s *stack) send(t *testing.T, status, requestType, version string) response {
	s.install(t, version)
	s.proxy.Sleep(dbtest.Refuse)
	defer s.proxy.Wake()
	answer := s.request(t, status, requestType, "Migration", s.releases[s.current].Properties, s.releases[version].Properties)
	s.current = version
	return answer
}

// request sends one resource's request to the functions that are installed.
func (s *stack) request(t *testing.T, status, requestType, logicalID string, before, after props) response {
	s.cloud.Update(func(state *awstest.State) { state.StackStatus = status })
	request := props{
		"RequestType": requestType, "RequestId": rand.Text(), "StackId": awstest.StackARN, "ResponseURL": s.cloud.URL,
		"LogicalResourceId": logicalID, "ResourceType": "Custom::DatabaseMigration", "ResourceProperties": after,
	}
	if requestType != "Create" {
		request["PhysicalResourceId"] = s.physicalIDs[logicalID]
	}
	if requestType == "Update" {
		request["OldResourceProperties"] = before
	}
	answer := s.drive(t, request)
	if requestType == "Create" {
		s.physicalIDs[logicalID] = answer.PhysicalResourceID
	}
	require.Equal(t, s.physicalIDs[logicalID], answer.PhysicalResourceID, "a new id would cause a Delete")
	return answer
}

func (s *stack) drive(t *testing.T, request props) (answer response) {
	require.NoError(t, json.NewEncoder(s.requests).Encode(request))
	for s.answers.Scan() && s.answers.Text() == "pending" {
		answer.polls++
		require.Equal(t, 1, answer.polls, "the database is awake")
		s.proxy.Wake()
		fmt.Fprintln(s.requests)
	}
	require.LessOrEqual(t, len(s.answers.Bytes()), 4096, "CloudFormation's limit on a response")
	require.NoError(t, json.Unmarshal(s.answers.Bytes(), &answer))
	return answer
}

// startFramework runs one process for all of a stack's requests, as loading the AWS SDK takes longer than most of them.
func (s *stack) startFramework(t *testing.T) {
	// Lambda's Node.js runtime supplies the AWS SDK. Here it is among the construct's development packages.
	sdk, err := filepath.Abs("../../../sdk/cdk/node_modules")
	require.NoError(t, err)
	framework := inProject(t, s.cloud, "node", "bin/request.js")
	framework.Env = append(framework.Env, "NODE_PATH="+sdk, "WAITER_STATE_MACHINE_ARN=waiter",
		"USER_ON_EVENT_FUNCTION_ARN="+lambdatest.ARN("onEvent"), "USER_IS_COMPLETE_FUNCTION_ARN="+lambdatest.ARN("isComplete"))
	framework.Stderr = t.Output()
	s.requests, err = framework.StdinPipe()
	require.NoError(t, err)
	stdout, err := framework.StdoutPipe()
	require.NoError(t, err)
	s.answers = bufio.NewScanner(stdout)
	require.NoError(t, framework.Start())
	// The test's context has ended the process by then.
	t.Cleanup(func() { _ = framework.Wait() })
}
