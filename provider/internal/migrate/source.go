package migrate

import (
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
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
}

// Load reads and validates the source that the settings name. It needs no connection settings.
func Load(settings Settings) (*Source, error) {
	source, err := load(settings)
	if err != nil {
		return nil, newScrubber(settings, nil).failure(err)
	}
	return source, nil
}

func load(settings Settings) (*Source, error) {
	err := settings.sourceProblems(nil).Err()
	source := &Source{}
	switch {
	case err != nil:
	case settings.MigrationsPath != "":
		source.folder, err = history.Read(settings.MigrationsPath)
	case settings.SchemaPath != "":
		source.files, err = psl.Read(settings.SchemaPath)
	default:
		source.files = []psl.File{{Name: "schemaText", Text: settings.SchemaText}}
	}
	if err != nil {
		return nil, err
	}
	if err = source.parse(); settings.UsesPrisma() {
		source.schema, err = nil, nil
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

// Hash identifies the content, wherever it is checked out.
func (s *Source) Hash() string {
	if s.folder != nil {
		return s.folder.Hash()
	}
	return psl.Hash(s.files)
}
