// Package source reads what a database is brought to: a schema or a folder of migrations, and the files of the other path inputs.
// It gives them one hash, and packs them for a front's state and for a runner function.
package source

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/contract"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/program"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/report"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/savedplan"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// Source is what a database is brought to: a schema, or a folder of migrations. With both, the schema is only compared.
type Source struct {
	// Schema is nil under the prisma engine, whose schemas may say more than psl knows.
	Schema *psl.Schema
	// Contract stands in the place of Schema for Prisma 8.
	Contract *contract.Contract
	Folder   *history.Folder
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
	// Pin is that of the saved plan, if there is one.
	Pin *program.Pin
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
	if given.UsesCommand() {
		return forCommand(given.MigrationsPath)
	}
	err := given.SourceProblems().Err(advice.Inputs)
	source := newSource()
	if err == nil && given.HasSchema() {
		err = source.readSchema(given)
	}
	if err == nil && given.MigrationsPath != "" {
		err = blame(input.MigrationsPath, source.readMigrations(given))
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
	if err := source.attachAll(given); err != nil {
		return nil, err
	}
	return source, blame(input.PlanPath, source.readPin())
}

func (s *Source) readMigrations(given settings.Settings) (err error) {
	if s.Path, err = migrationsFolder(given.MigrationsPath); err == nil {
		s.Folder, err = formats.Read(s.Path, given.MigrationsFormat)
	}
	if err == nil && s.Contract != nil {
		formats.ArriveAt(s.Folder, s.Contract.StorageHash)
	}
	return err
}

func (s *Source) readPin() error {
	for _, file := range s.Files(input.PlanPath) {
		changes, err := savedplan.Changes(file.Name, file.Text)
		if err != nil {
			return err
		}
		s.Pin = new(program.NewPin("the saved plan", changes))
	}
	return nil
}

func (s *Source) parse() (err error) {
	if s.Folder != nil {
		if s.Provider = s.Folder.Provider; len(s.files) == 0 && s.Contract == nil {
			return nil
		}
	}
	provider := psl.PostgreSQL
	if s.Contract == nil {
		if s.Schema, err = psl.Parse(s.files); err != nil {
			return err
		}
		provider = s.Schema.Provider
	}
	if s.Provider != "" && s.Provider != provider {
		return failure.New(failure.Permanent, "P3019", "the schema's provider is %q, but the migrations are for %q", provider, s.Provider)
	}
	s.Provider = provider
	return nil
}

// Hash identifies the content, wherever it is checked out.
func (s *Source) Hash() string {
	hashed := maps.Clone(s.attached)
	maps.DeleteFunc(hashed, func(name string, _ []File) bool { in := input.At(name); return in != nil && in.Content.Unhashed })
	if len(hashed) == 0 {
		return s.mainHash()
	}
	// A map is printed in the order of its keys.
	return hashOf("%s %q", s.mainHash(), hashed)
}

func hashOf(format string, args ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, format, args...))
	return hex.EncodeToString(sum[:])
}

func (s *Source) mainHash() string {
	switch {
	case s.Folder == nil:
		return s.schemaHash()
	case len(s.files) == 0 && s.Contract == nil:
		return s.Folder.Hash()
	}
	return hashOf("%s %s", s.Folder.Hash(), s.schemaHash())
}

// schemaHash covers the schema's external tables and enums too, if it has any.
func (s *Source) schemaHash() string {
	if s.Contract != nil {
		return hashOf("%s", s.Contract.JSON)
	}
	tables, enums := slices.Sorted(slices.Values(s.lists.External.Tables)), slices.Sorted(slices.Values(s.lists.External.Enums))
	if len(tables)+len(enums) == 0 {
		return psl.Hash(s.files)
	}
	return hashOf("%s %q %q", psl.Hash(s.files), tables, enums)
}
