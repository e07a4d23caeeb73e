package provider

import "github.com/pulumi/pulumi-go-provider/infer"

// AWS is the aws input.
type AWS struct {
	ClusterARN             string `pulumi:"clusterArn,optional"`
	SecretARN              string `pulumi:"secretArn,optional"`
	IAMAuth                bool   `pulumi:"iamAuth,optional"`
	DataAPI                bool   `pulumi:"dataApi,optional"`
	RunnerFunction         string `pulumi:"runnerFunction,optional"`
	SnapshotBeforeDataLoss bool   `pulumi:"snapshotBeforeDataLoss,optional"`
	Region                 string `pulumi:"region,optional"`
	Profile                string `pulumi:"profile,optional"`
	AssumeRoleARN          string `pulumi:"assumeRoleArn,optional"`
}

// Annotate describes the fields.
func (w *AWS) Annotate(a infer.Annotator) {
	a.SetToken("index", "Aws")
	a.Describe(w, "What to ask of AWS. Credentials and endpoints come from the SDK's standard chain, not from Pulumi's AWS provider.")
	a.Describe(&w.ClusterARN, "An Aurora cluster. It supplies the endpoint, the port and the secret that RDS manages. "+
		"Its status tells a cluster worth waiting for from a stopped one.")
	a.Describe(&w.SecretARN, "A secret in Secrets Manager with `username` and `password`, and perhaps `host`, `port` and `dbname`. "+
		"It is read on every attempt, and never stored.")
	a.Describe(&w.IAMAuth, "Log in with a new IAM token for each connection, over TLS. Default false.")
	a.Describe(&w.DataAPI, "Go through the RDS Data API, which needs no network path to the cluster. Needs `clusterArn`. Default false.")
	a.Describe(&w.RunnerFunction, "The name or ARN of a Lambda function that runs `dbmigrate-lambda` and can reach the database. "+
		"It is sent the schema and the other inputs, and does the work as its own role.")
	a.Describe(&w.SnapshotBeforeDataLoss, "Before an approved loss, take a snapshot of the cluster and wait for it. "+
		"If it fails, nothing is dropped. Needs `clusterArn`. Default false.")
	a.Describe(&w.Region, "The region to call. Default the one in the ARN.")
	a.Describe(&w.Profile, "A profile in the shared AWS configuration.")
	a.Describe(&w.AssumeRoleARN, "A role to assume for every call.")
}
