package awstest

import "net/http"

func (s *State) describeStacks(r request) (any, *fault) {
	id := r.params["StackName"]
	if s.StackStatus == "" || r.Region != Region || id != StackName && id != StackARN {
		return nil, &fault{http.StatusBadRequest, "ValidationError", "Stack with id " + id + " does not exist"}
	}
	type stack struct {
		StackID                string `xml:"StackId"`
		StackName, StackStatus string
	}
	return struct {
		Stack stack `xml:"Stacks>member"`
	}{stack{StackARN, StackName, s.StackStatus}}, nil
}
