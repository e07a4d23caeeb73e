package lambdatest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/testsupport/awstest"
)

// ARN is that of the function with a name, in awstest's account.
func ARN(name string) string {
	return "arn:aws:lambda:" + awstest.Region + ":123456789012:function:" + name
}

// Handler serves Lambda's synchronous Invoke and its GetFunction, for functions by their names.
func Handler(functions map[string]*Function) http.Handler {
	routes := http.NewServeMux()
	route := func(pattern, action string, serve func(http.ResponseWriter, *http.Request, target)) {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			name, _, _ := strings.Cut(strings.TrimPrefix(r.PathValue("name"), ARN("")), ":")
			f := functions[name]
			if f == nil || !strings.Contains(r.Header.Get("Authorization"), "/"+awstest.Region+"/") {
				refuse(w, http.StatusNotFound, "ResourceNotFoundException", "Function not found: "+ARN(name))
				return
			}
			switch state := f.admit(); {
			case state.Denied:
				refuse(w, http.StatusForbidden, "AccessDeniedException",
					"User is not authorized to perform: lambda:"+action+" on resource: "+ARN(name))
			case state.Throttled > 0:
				refuse(w, http.StatusTooManyRequests, "TooManyRequestsException", "Rate Exceeded.")
			default:
				serve(w, r, target{f, name, state})
			}
		})
	}
	route("POST /2015-03-31/functions/{name}/invocations", "InvokeFunction", invoke)
	route("GET /2015-03-31/functions/{name}", "GetFunction", describe)
	return routes
}

// target is a function as one call finds it.
type target struct {
	function *Function
	name     string
	state    State
}

// admit returns the state that a call finds, and counts the call.
func (f *Function) admit() (found State) {
	f.Update(func(s *State) {
		found = *s
		s.Pending, s.Throttled = max(0, s.Pending-1), max(0, s.Throttled-1)
	})
	return found
}

func invoke(w http.ResponseWriter, r *http.Request, to target) {
	event, err := io.ReadAll(r.Body)
	if len(event) == 0 {
		event = []byte("{}")
	}
	switch {
	case len(event) > MaxPayload:
		refuse(w, http.StatusRequestEntityTooLarge, "RequestEntityTooLargeException",
			fmt.Sprintf("Request must be smaller than %d bytes for the InvokeFunction operation", MaxPayload))
	case err != nil || !json.Valid(event):
		refuse(w, http.StatusBadRequest, "InvalidRequestContentException", "Could not parse request body into json")
	case to.state.Pending > 0:
		refuse(w, http.StatusConflict, "ResourceConflictException",
			"The operation cannot be performed at this time. The function is currently in the following state: Pending")
	default:
		result := to.function.Invoke(event)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("X-Amz-Executed-Version", "$LATEST")
		if result.Failed {
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
		}
		_, _ = w.Write(result.Payload)
	}
}

func describe(w http.ResponseWriter, _ *http.Request, to target) {
	state := "Active"
	if to.state.Pending > 0 {
		state = "Pending"
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"Configuration": map[string]any{
		"FunctionName": to.name, "FunctionArn": ARN(to.name), "State": state, "Timeout": int(to.state.Timeout.Seconds()),
	}})
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Amzn-Errortype", code)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]string{"Type": "User", "message": message})
}
