package aws_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rdsdata"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

// On a busy machine a reply can begin before net/http has checked that the request's body is at its end, and by then the SDK has
// closed that body. Before smithy-go 1.31.2 this cut the reply off. The SDK's retries would hide that, but they are off here.
func TestAReplyThatOvertakesItsRequestArrivesWhole(t *testing.T) {
	standIn(t)
	written := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `{"numberOfRecordsUpdated":`)
		_ = http.NewResponseController(w).Flush()
		<-written
		_, _ = io.WriteString(w, `7}`)
	}))
	defer server.Close()

	client := rdsdata.NewFromConfig(open(t).Config(""), func(options *rdsdata.Options) {
		options.BaseEndpoint, options.HTTPClient = &server.URL, lateClient{server.Client()}
	})
	ctx := httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{WroteRequest: func(sent httptrace.WroteRequestInfo) {
		assert.NoError(t, sent.Err)
		close(written)
	}})
	reply, err := client.ExecuteStatement(ctx, &rdsdata.ExecuteStatementInput{
		ResourceArn: sdk.String(awstest.ClusterARN), SecretArn: sdk.String(awstest.SecretARN), Sql: sdk.String("DELETE FROM t"),
	})
	require.NoError(t, err)
	assert.EqualValues(t, 7, reply.NumberOfRecordsUpdated)
}

// lateClient holds net/http's check of the body back until the SDK has closed it.
type lateClient struct{ *http.Client }

func (c lateClient) Do(request *http.Request) (*http.Response, error) {
	closed, markClosed := context.WithCancel(request.Context())
	sent := *request
	sent.Body = lateBody{request.Body, closed}
	request.Body = signalingBody{request.Body, markClosed}
	return c.Client.Do(&sent)
}

type lateBody struct {
	io.ReadCloser
	closed context.Context
}

// WriteTo is called only for that check.
func (b lateBody) WriteTo(w io.Writer) (int64, error) {
	<-b.closed.Done()
	return io.Copy(w, b.ReadCloser)
}

type signalingBody struct {
	io.ReadCloser
	markClosed func()
}

func (b signalingBody) Close() error {
	defer b.markClosed()
	return b.ReadCloser.Close()
}
