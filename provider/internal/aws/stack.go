package aws

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
)

// Role is one to assume. Only the ARN is required.
type Role struct{ ARN, ExternalID, SessionName string }

// Stack is how a Pulumi stack configures its AWS provider. It supplies only what would otherwise be missing, since a program may
// rely on the environment's region and credentials whatever its stack says.
type Stack struct {
	Region, Profile string
	// Roles are assumed in order, each with the credentials of the one before.
	Roles []Role
	// Incomplete says that the stack has settings for credentials beyond these, so that these alone would be another identity.
	Incomplete bool
}

// assume returns the credentials of the last role, starting from those of the configuration.
func assume(from sdk.Config, roles []Role) sdk.CredentialsProvider {
	for _, role := range roles {
		provider := stscreds.NewAssumeRoleProvider(sts.NewFromConfig(from), role.ARN, func(options *stscreds.AssumeRoleOptions) {
			if options.RoleSessionName = "dbmigrate"; role.SessionName != "" {
				options.RoleSessionName = role.SessionName
			}
			if role.ExternalID != "" {
				options.ExternalID = &role.ExternalID
			}
		})
		// Given the provider itself, the cache would remember a refusal, and hand out expired credentials while STS is down.
		// Package retry decides when to ask again.
		from.Credentials = sdk.NewCredentialsCache(sdk.CredentialsProviderFunc(provider.Retrieve))
	}
	return from.Credentials
}

// stackFallback gives the environment's credentials, or the stack's if the environment has none at all.
type stackFallback struct {
	ambient, stack sdk.CredentialsProvider
	// found keeps a later outage of the instance's metadata service from changing the identity in the middle of a run.
	found  atomic.Bool
	taken  *atomic.Bool
	notify func()
}

func (a *Account) orStack(ctx context.Context, ambient sdk.Config) sdk.CredentialsProvider {
	stack := a.identity.Stack
	fallback := &stackFallback{ambient: ambient.Credentials, taken: &a.usesStack, notify: a.identity.OnStack}
	named, err := load(ctx, ambient.Region, stack.Profile)
	switch {
	case err != nil:
		// This machine may lack the profile, which matters only if it has no other credentials.
		fallback.stack = sdk.CredentialsProviderFunc(func(context.Context) (sdk.Credentials, error) {
			return sdk.Credentials{}, failure.New(failure.Permanent, "",
				"No AWS credentials were found, and the stack's aws:profile %q can't be loaded: %v", stack.Profile, err).
				WithHint("Set AWS_PROFILE or AWS_ACCESS_KEY_ID, or give %s.", input.Profile)
		})
	case a.identity.AssumeRoleARN != "":
		fallback.stack = named.Credentials
	default:
		fallback.stack = assume(named, stack.Roles)
	}
	return fallback
}

func (f *stackFallback) Retrieve(ctx context.Context) (sdk.Credentials, error) {
	if !f.taken.Load() {
		credentials, err := f.ambient.Retrieve(ctx)
		if err == nil {
			f.found.Store(true)
		}
		if f.found.Load() || ctx.Err() != nil || !foundNoCredentials(err) {
			return credentials, err
		}
		if !f.taken.Swap(true) && f.notify != nil {
			f.notify()
		}
	}
	return f.stack.Retrieve(ctx)
}

// foundNoCredentials reports that the SDK came to the last provider of its chain, the instance's metadata, in vain.
func foundNoCredentials(err error) bool {
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		//nolint:errorlint // One call wraps another, and errors.As would find only the outer one.
		if call, ok := cause.(*smithy.OperationError); ok && call.ServiceID == "ec2imds" {
			return true
		}
	}
	return false
}

// Advise adds to a refusal by AWS which inputs would make the call as the stack's AWS provider does, if it was not made so.
// iamLogin says that a database's refusal of a login is AWS's too.
func (a *Account) Advise(err error, iamLogin bool) error {
	_, answered := errors.AsType[smithy.APIError](err)
	if !answered && (!iamLogin || !failure.HasCode(err, failure.CodeCredentials)) || failure.From(err).Kind != failure.Permanent {
		return err
	}
	identity, stack := a.identity, a.identity.Stack
	var unused []advice.Text
	if identity.Region+identity.Home == "" && stack.Region != "" && stack.Region != a.config.Region {
		unused = append(unused, advice.New("The call went to %s. For the stack's aws:region, set %s to %q.",
			a.config.Region, input.Region, stack.Region))
	}
	if !a.usesStack.Load() && identity.Profile == "" && stack.Profile != "" && stack.Profile != a.ambientProfile {
		unused = append(unused, advice.New("The environment's credentials were used. For the stack's aws:profile, set %s to %q.",
			input.Profile, stack.Profile))
	}
	if !a.usesStack.Load() && identity.AssumeRoleARN == "" {
		unused = append(unused, stack.credentialsAdvice()...)
	}
	advised := *failure.From(err)
	advised.Hint = advice.Join("\n", append([]advice.Text{advised.Hint}, unused...)...)
	return &advised
}

func (s Stack) credentialsAdvice() []advice.Text {
	switch {
	case len(s.Roles) > 1:
		var chain []string
		for _, role := range s.Roles {
			chain = append(chain, role.ARN)
		}
		return []advice.Text{advice.New("The stack's roles were not assumed. Set %s to a profile that goes through them with "+
			"role_arn and source_profile: %s.", input.Profile, strings.Join(chain, ", "))}
	case len(s.Roles) == 1 && s.Roles[0].ExternalID != "":
		return []advice.Text{advice.New("The stack's role was not assumed. Set %s to %q, and %s to its external id.",
			input.AssumeRoleARN, s.Roles[0].ARN, input.ExternalID)}
	case len(s.Roles) == 1:
		return []advice.Text{advice.New("The stack's role was not assumed. Set %s to %q.", input.AssumeRoleARN, s.Roles[0].ARN)}
	case s.Incomplete:
		return []advice.Text{advice.New("Pulumi does not pass on the stack's AWS credentials. Set %s or %s.",
			input.Profile, input.AssumeRoleARN)}
	}
	return nil
}
