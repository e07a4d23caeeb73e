package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/locate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

// oneHost is the host to give to another program, which may take no list of them.
func oneHost(ctx context.Context, attempt *retry.Attempt, database *locate.Target) (*locate.Target, error) {
	choosing, cancel := attempt.Bounded(ctx)
	defer cancel()
	return database.OneHost(choosing)
}

// withToken puts a new IAM token, if the host takes those, in the password's place.
func withToken(ctx context.Context, host *locate.Target) (params connection.Params, err error) {
	if params = host.Params; params.Token != nil {
		params.Password, err = params.Token(ctx)
	}
	return params, err
}

// url is the command's $DATABASE_URL. It may name a temporary file, which lasts until cleanUp is called.
func (e commandEngine) url(ctx context.Context, host *locate.Target) (url string, cleanUp func(), err error) {
	params, err := withToken(ctx, host)
	if err != nil {
		return "", nil, err
	}
	cleanUp = func() {}
	if params.HasInlineCA() {
		path, err := writeTemporary("dbmigrate-ca-*.pem", params.CACert)
		if err != nil {
			return "", nil, fmt.Errorf("cannot write the CA certificate to a file for the command: %w", err)
		}
		params.CACert, cleanUp = path, func() { os.Remove(path) }
	}
	url = params.ToolURL(e.options.Settings.DatabaseURL)
	report := e.options.Report
	report.Learn(url, params.Password)
	report.Learn(connection.Secrets(connection.FromTool(url))...)
	// Output is masked a line at a time.
	report.Learn(strings.FieldsFunc(params.Password, func(r rune) bool { return r == '\n' || r == '\r' })...)
	return url, cleanUp, nil
}

func writeTemporary(pattern, text string) (string, error) {
	file, err := os.CreateTemp("", pattern)
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(file.Name())
	}
	return file.Name(), err
}
