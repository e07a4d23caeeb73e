package aws

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// StackStatus is that of a CloudFormation stack, such as UPDATE_IN_PROGRESS.
func (a *Account) StackStatus(ctx context.Context, stackARN string) (string, error) {
	found, err := cloudformation.NewFromConfig(a.Config(stackARN)).DescribeStacks(ctx,
		&cloudformation.DescribeStacksInput{StackName: &stackARN})
	if err != nil {
		return "", Classify("read the stack's status", "cloudformation:DescribeStacks", err)
	}
	if len(found.Stacks) == 0 || found.Stacks[0].StackStatus == "" {
		return "", failure.New(failure.Permanent, "", "CloudFormation gives no status for %s", stackARN)
	}
	return string(found.Stacks[0].StackStatus), nil
}
