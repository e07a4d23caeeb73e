package aws_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/aws"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

func open(t *testing.T) *aws.Account {
	t.Helper()
	account, err := aws.Open(t.Context(), aws.Identity{Home: awstest.Region})
	require.NoError(t, err)
	return account
}

func standIn(t *testing.T) *awstest.Server {
	cloud := awstest.New(t)
	cloud.Setenv(t)
	return cloud
}

func TestShapesOfASecret(t *testing.T) {
	cloud := standIn(t)
	read := func(text string) (connection.Fields, error) {
		cloud.Update(func(s *awstest.State) { s.Secrets[awstest.SecretARN] = text })
		return open(t).Secret(t.Context(), awstest.SecretARN)
	}
	for text, want := range map[string]connection.Fields{
		`{"username": "u", "password": "\"\\\u00e9"}`:                   {Username: "u", Password: `"\é`},
		`{"engine": "postgres", "host": "h", "port": 1, "dbname": "d"}`: {Host: "h", Port: 1, Database: "d"},
		"\ufeff{\r\n\t\"port\": \"5432\"\r\n}\r\n":                      {Port: 5432},
		`{"port": null, "host": null, "password": "p"}`:                 {Password: "p"},
	} {
		got, err := read(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{
		"", "hunter2", `"hunter2"`, `{"password": "hunter2"`, `{"port": "hunter2"}`, `{"port": 70000}`, `{"password": ["hunter2"]}`,
	} {
		_, err := read(text)
		require.ErrorContains(t, err, "permanent: The secret "+awstest.SecretARN+" is not a database's secret", text)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnswersAreClassifiedAndNeverSentAgain(t *testing.T) {
	for name, c := range map[string]struct {
		status int
		body   string
		want   failure.Kind
	}{
		"an internal error": {500, `{"__type": "InternalServiceError"}`, failure.Transient},
		"a gateway's page":  {503, `<html>`, failure.Transient},
		"throttled":         {400, `{"__type": "ThrottlingException"}`, failure.Transient},
		"timed out":         {408, `{"__type": "RequestTimeoutException"}`, failure.Transient},
		"cut off":           {0, "", failure.Transient},
		"expired":           {400, `{"__type": "ExpiredTokenException"}`, failure.Permanent},
		"no such secret":    {400, `{"__type": "ResourceNotFoundException"}`, failure.Permanent},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := standIn(t)
			cloud.Mount("secretsmanager", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if c.status == 0 {
					panic(http.ErrAbortHandler)
				}
				w.WriteHeader(c.status)
				_, _ = w.Write([]byte(c.body))
			}))
			_, err := open(t).Secret(t.Context(), awstest.SecretARN)
			require.Error(t, err)
			assert.Equal(t, c.want, failure.From(err).Kind, err)
			assert.Len(t, cloud.Calls(), 1)
		})
	}
}

func TestAnUntrustedEndpointIsPermanent(t *testing.T) {
	endpoint := httptest.NewTLSServer(http.NotFoundHandler())
	defer endpoint.Close()
	awstest.Setenv(t, endpoint.URL)
	_, err := open(t).Secret(t.Context(), awstest.SecretARN)
	require.Error(t, err)
	assert.Regexp(t, `(?s)^permanent: .*AWS_CA_BUNDLE`, err.Error())
}

func TestCredentialsComeFromTheProfileOrAreMissed(t *testing.T) {
	cloud := standIn(t)
	cloud.Host(t, "postgresql://u:p@127.0.0.1:1/d")
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "")
	_, err := open(t).Describe(t.Context(), awstest.ClusterARN)
	require.ErrorContains(t, err, "permanent: No AWS credentials were found")

	file := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(file,
		[]byte("[profile deploy]\nregion=us-east-2\naws_access_key_id=dummy-deploy\naws_secret_access_key=dummy\n"), 0o600))
	t.Setenv("AWS_CONFIG_FILE", file)
	account, err := aws.Open(t.Context(), aws.Identity{Profile: "deploy"})
	require.NoError(t, err)
	_, err = account.Describe(t.Context(), awstest.ClusterARN)
	require.NoError(t, err)
	assert.Equal(t, []awstest.Call{
		{Action: "DescribeDBClusters", Service: "rds", Region: awstest.Region, AccessKey: "dummy-deploy"},
	}, cloud.Calls())

	_, err = aws.Open(t.Context(), aws.Identity{Profile: "typo"})
	require.ErrorContains(t, err, "typo")
	_, err = aws.Open(t.Context(), aws.Identity{})
	require.ErrorContains(t, err, "No AWS region is set")
}

func TestASnapshotWaitsItsTurn(t *testing.T) {
	cloud := standIn(t)
	cloud.Host(t, "postgresql://u:p@127.0.0.1:1/d")
	account := open(t)
	_, err := account.Snapshot(t.Context(), awstest.ClusterARN, "first")
	require.NoError(t, err)
	for _, status := range []string{"available", "backing-up"} {
		cloud.Update(func(s *awstest.State) { s.Cluster.Status = status })
		_, err = account.Snapshot(t.Context(), awstest.ClusterARN, "second")
		require.ErrorContains(t, err, "transient: Can't take the snapshot second")
		assert.True(t, failure.From(err).Waiting)
	}
}

func TestOnlySomeStatusesAreFinal(t *testing.T) {
	for _, status := range []string{
		"stopped", "stopping", "deleting", "failed", "inaccessible-encryption-credentials", "incompatible-network",
	} {
		assert.ErrorContains(t, aws.Cluster{ARN: awstest.ClusterARN, Status: status}.Down(), "permanent: The cluster app is "+status)
	}
	for _, status := range []string{"available", "creating", "starting", "upgrading", "failing-over", "something-new"} {
		assert.NoError(t, aws.Cluster{ARN: awstest.ClusterARN, Status: status}.Down())
	}
}
