// Package source reads what a database is brought to: a schema or a folder of migrations, and the files of the other path inputs.
// It gives them one hash, and packs them for a front's state and for a runner function.
package source

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/report"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// Source is what a database is brought to: a schema, or a folder of migrations.
type Source struct {
	// Schema is nil under the prisma engine, whose schemas may say more than psl knows.
	Schema *psl.Schema
	Folder *history.Folder
	// Provider is empty if the source does not say.
	Provider psl.Provider
	// Path is where the files were read, and ConfigFile the config that the settings gave in its place. A stored source has neither.
	Path, ConfigFile string

	files []psl.File
	lists externalLists
	// unread is what the schema's neighbouring files declare, and it does not.
	unread func() []psl.Declaration
	// attached are the files of the other path inputs, by the input's name.
	attached map[string][]File
	// unstored names those of them that stay out of a front's state.
	unstored []string
}

func newSource() *Source {
	return &Source{unread: func() []psl.Declaration { return nil }, attached: map[string][]File{}}
}

// Load reads and validates the source that the settings name. It needs no connection settings.
func Load(given settings.Settings) (*Source, error) {
	source, err := load(given)
	if err != nil {
		return nil, report.NewScrubber(nil, given.Secrets()).Failure(err)
	}
	return source, nil
}

func load(given settings.Settings) (*Source, error) {
	err := given.SourceProblems().Err(advice.Inputs)
	source := newSource()
	switch {
	case err != nil:
	case given.MigrationsPath != "":
		if source.Path, err = migrationsFolder(given.MigrationsPath); err == nil {
			source.Folder, err = formats.Read(source.Path)
		}
	default:
		err = source.readSchema(given)
	}
	if err != nil {
		return nil, err
	}
	if err = source.parse(); given.UsesPrisma() {
		source.Schema, err = nil, source.refusePartialSchema()
	}
	if err != nil {
		return nil, err
	}
	return source, source.attachAll(given)
}

func (s *Source) parse() (err error) {
	if s.Folder != nil {
		s.Provider = s.Folder.Provider
	} else if s.Schema, err = psl.Parse(s.files); err == nil {
		s.Provider = s.Schema.Provider
	}
	return err
}

// Hash identifies the content, wherever it is checked out.
func (s *Source) Hash() string {
	if len(s.attached) == 0 {
		return s.mainHash()
	}
	// A map is printed in the order of its keys.
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q", s.mainHash(), s.attached))
	return hex.EncodeToString(sum[:])
}

// mainHash is that of the migrations, or of the schema with its external tables and enums, if it has any.
func (s *Source) mainHash() string {
	if s.Folder != nil {
		return s.Folder.Hash()
	}
	tables, enums := slices.Sorted(slices.Values(s.lists.External.Tables)), slices.Sorted(slices.Values(s.lists.External.Enums))
	if len(tables)+len(enums) == 0 {
		return psl.Hash(s.files)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", psl.Hash(s.files), tables, enums))
	return hex.EncodeToString(sum[:])
}
