package aws

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/smithy-go"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// MaxPayload is the most bytes in a request to a Lambda function, or in its reply.
const MaxPayload = 6 << 20

// Invoke calls a Lambda function, and waits for its reply.
func (a *Account) Invoke(ctx context.Context, function string, payload []byte) ([]byte, error) {
	if len(payload) > MaxPayload {
		return nil, failure.New(failure.Permanent, "", "The request to the function %s is over Lambda's limit of %d MiB", function,
			MaxPayload>>20)
	}
	reply, err := lambda.NewFromConfig(a.Config(function)).Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, Payload: payload})
	switch {
	case err != nil:
		return nil, invokeFailure(function, err)
	case reply.FunctionError != nil:
		return nil, functionFailure(function, reply.Payload)
	}
	return reply.Payload, nil
}

func invokeFailure(function string, err error) error {
	failed := Classify("invoke the function "+function, "lambda:InvokeFunction", err)
	if answer, answered := errors.AsType[smithy.APIError](err); answered {
		switch answer.ErrorCode() {
		// A function in a VPC is pending while it gets its network interfaces, also after weeks idle.
		case new(types.ResourceConflictException).ErrorCode(), new(types.ResourceNotReadyException).ErrorCode():
			failed.Kind, failed.Waiting = failure.Transient, true
		// The update being previewed may make the function.
		case new(types.ResourceNotFoundException).ErrorCode():
			failed.Premature = true
		}
	}
	return failed
}

// functionFailure is that of a function that gave no reply: the migration's own failures come as replies.
func functionFailure(function string, payload []byte) error {
	var thrown struct{ ErrorType, ErrorMessage string }
	// With no message to read, the function's name must do.
	_ = json.Unmarshal(payload, &thrown)
	failed := failure.New(failure.Permanent, "", "The function %s failed: %s", function, thrown.ErrorMessage)
	if thrown.ErrorType == "Sandbox.Timedout" || strings.Contains(thrown.ErrorMessage, "Task timed out") {
		failed.Kind = failure.Transient
		return failed.WithHint("Raise the function's timeout.")
	}
	// The update being previewed may replace the function's code.
	failed.Premature = true
	return failed.WithHint("See its log, and check that it runs dbmigrate-lambda of this version or a later one.")
}
