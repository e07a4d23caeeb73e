// Command dbmigrate-lambda is the AWS Lambda function, for the runtime provided.al2023.
package main

import (
	"log/slog"
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/function"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
)

func main() {
	// As the default logger, it also takes what the runtime's library logs.
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stdout, nil)))
	lambda.Start(function.Handler{Settings: os.Getenv("DBMIGRATE_SETTINGS"), Log: slog.Default(), Clock: retry.SystemClock{}}.Handle)
}
