package migrate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history/formats"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

// Source is what a database is brought to: a schema, or a folder of migrations.
type Source struct {
	files []psl.File
	// schema is nil under the prisma engine, whose schemas may say more than psl knows.
	schema *psl.Schema
	folder *history.Folder
	// provider is empty if the source does not say.
	provider psl.Provider

	// path is where the files were read, and configFile the config that the settings gave in its place. A snapshot has neither.
	path, configFile string
	ownership        ownership
	// unread is what the schema's neighbouring files declare, and it does not.
	unread func() []psl.Declaration
}

func newSource() *Source { return &Source{unread: func() []psl.Declaration { return nil }} }

// Load reads and validates the source that the settings name. It needs no connection settings.
func Load(settings Settings) (*Source, error) {
	source, err := load(settings)
	if err != nil {
		return nil, newScrubber(settings, nil).failure(err)
	}
	return source, nil
}

func load(settings Settings) (*Source, error) {
	err := settings.sourceProblems(nil).Err(advice.Inputs)
	source := newSource()
	switch {
	case err != nil:
	case settings.MigrationsPath != "":
		if source.path, err = migrationsFolder(settings.MigrationsPath); err == nil {
			source.folder, err = formats.Read(source.path)
		}
	default:
		err = source.readSchema(settings)
	}
	if err != nil {
		return nil, err
	}
	if err = source.parse(); settings.UsesPrisma() {
		source.schema, err = nil, source.refusePart()
	}
	return source, err
}

func (s *Source) parse() (err error) {
	if s.folder != nil {
		s.provider = s.folder.Provider
	} else if s.schema, err = psl.Parse(s.files); err == nil {
		s.provider = s.schema.Provider
	}
	return err
}

// Hash identifies the content, wherever it is checked out. That of a schema includes its external tables and enums, if it has any.
func (s *Source) Hash() string {
	if s.folder != nil {
		return s.folder.Hash()
	}
	tables, enums := slices.Sorted(slices.Values(s.ownership.External.Tables)), slices.Sorted(slices.Values(s.ownership.External.Enums))
	if len(tables)+len(enums) == 0 {
		return psl.Hash(s.files)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", psl.Hash(s.files), tables, enums))
	return hex.EncodeToString(sum[:])
}
