package provider

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
)

// recovering turns a panic into one resource's error. Otherwise the plugin would die, and leave
// every migration in flight as a pending operation in the user's state.
func recovering[Request, Response any](
	method func(context.Context, Request) (Response, error),
) func(context.Context, Request) (Response, error) {
	return func(ctx context.Context, request Request) (response Response, err error) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			// Only the runtime's own messages are sure to hold no secret.
			if _, safe := cause.(runtime.Error); !safe {
				cause = fmt.Sprintf("panic with a %T", cause)
			}
			err = fmt.Errorf("this is a bug in %s, please report it: %v\n%s", Name, cause, debug.Stack())
		}()
		return method(ctx, request)
	}
}
