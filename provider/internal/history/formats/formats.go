// Package formats has the migration folders that can be deployed, each as a [history.Format] with its [history.Ledger].
//
// A new format is a file for its folder, a file for its ledger, and a line in the list below.
package formats

import (
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// all has each format under the name that it gives to its folders.
var all = []struct {
	name   string
	format history.Format
}{
	{"", Prisma{}},
}

// Read loads a folder in the format that recognises it. If none does, Prisma's says what the folder lacks.
func Read(dir string) (*history.Folder, error) {
	for _, known := range all {
		if known.format.Recognizes(dir) {
			return known.format.Read(dir)
		}
	}
	return Prisma{}.Read(dir)
}

// NewDeploy is [history.New] with the format that read the folder.
func NewDeploy(dialect history.Dialect, folder *history.Folder, options history.Options) (*history.Deploy, error) {
	for _, known := range all {
		if known.name == folder.Format {
			return history.New(dialect, known.format, folder, options)
		}
	}
	return nil, failure.New(failure.Permanent, "", "the migrations are in the format %q, which this version does not know", folder.Format).
		WithHint("Use the version of dbmigrate that read them, or a later one.")
}
