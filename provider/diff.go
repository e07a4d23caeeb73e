package provider

import (
	"context"
	"path/filepath"
	"slices"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// diff compares the checked inputs, in which the hash stands for the schema wherever it came from,
// and then asks the outputs whether work is left. It is offline, and never asks for a replacement.
func (r rawProvider) diff(ctx context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	// The engine's own ignoreChanges comes before check, and so misses the hash.
	frozen := slices.Contains(req.IgnoreChanges, hashKey) || slices.Contains(req.IgnoreChanges, "*")
	if frozen {
		req.Inputs, req.OldInputs = req.Inputs.Delete(hashKey), req.OldInputs.Delete(hashKey)
	}
	hashed := append(hashedInputs(req.Inputs), changesKey)
	req.Inputs, req.OldInputs = req.Inputs.Delete(hashed...), req.OldInputs.Delete(hashed...)
	req.IgnoreChanges = nil // as in update
	resp, err := r.typed.Diff(ctx, req)
	if err != nil {
		return resp, err
	}
	for path, change := range resp.DetailedDiff {
		// The outputs do not repeat the inputs, so the engine must show old inputs against new.
		change.InputDiff = true
		resp.DetailedDiff[path] = change
	}

	status, drift := req.State.Get("status"), req.State.Get("drift")
	switch {
	case !status.IsString() || Status(status.AsString()) != Applied:
		resp.DetailedDiff["status"] = p.PropertyDiff{Kind: p.Update}
	case drift.IsArray() && drift.AsArray().Len() > 0 && !keepsDrift(req.Inputs):
		resp.DetailedDiff["drift"] = p.PropertyDiff{Kind: p.Delete}
	case !frozen && !req.State.Get(hashKey).WithSecret(false).Equals(req.Inputs.Get(hashKey).WithSecret(false)):
		// This also catches a file that was edited between check and the push.
		resp.DetailedDiff[hashKey] = p.PropertyDiff{Kind: p.Update}
	}
	resp.HasChanges = len(resp.DetailedDiff) > 0
	return resp, nil
}

func keepsDrift(inputs property.Map) bool {
	return inputs.Get(input.OnDrift.Name).WithSecret(false).Equals(property.New(settings.OnDriftKeep))
}

// hashedInputs names the inputs for which the hash stands, so that their own values are no change.
func hashedInputs(inputs property.Map) []string {
	var names []string
	for _, in := range input.Top() {
		isSource := slices.Contains(settings.Sources, in)
		if isSource && !movesWithSchema(inputs.Get(input.DatabaseURL.Name)) || !isSource && in.Content != nil {
			names = append(names, in.Name)
		}
	}
	return names
}

// movesWithSchema is true of a relative file: URL, with which a new path can mean another database.
func movesWithSchema(url property.Value) bool {
	if !url.IsString() || connection.Provider(url.AsString()) != connection.SQLite {
		return false
	}
	params, _ := connection.Resolve(url.AsString(), connection.Fields{})
	return !filepath.IsAbs(params.Database)
}
