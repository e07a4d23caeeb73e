package source

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismaconfig"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

// readSchema reads the schema that the settings give or that their config file names, and what the project around it adds.
func (s *Source) readSchema(given settings.Settings) error {
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	var config prismaconfig.Config
	switch s.Path = given.SchemaPath; {
	case s.Path == "":
		if err := s.readSchemaText(given); err != nil || s.Contract != nil {
			return err
		}
		return s.takeExternal(prismaconfig.Nearest(workDir), given)
	case prismaconfig.IsFile(s.Path):
		config = prismaconfig.Read(absolute(workDir, s.Path))
		if s.Path, err = config.SchemaPath(); err != nil {
			return err
		}
		s.ConfigFile = config.File
	default:
		config = prismaconfig.For(absolute(workDir, s.Path), workDir)
	}
	// A contract says itself what is external, and is always whole.
	if prisma8, err := s.readSchemaFiles(given); err != nil || prisma8 {
		return err
	}
	// Searching a folder takes time, and matters only to a plan that drops something.
	s.unread = sync.OnceValue(func() []psl.Declaration { return s.findUnread(workDir) })
	return s.takeExternal(config, given)
}

func (s *Source) findUnread(workDir string) []psl.Declaration {
	path := absolute(workDir, s.Path)
	folder := prismaconfig.Enclosing(path, workDir)
	if s.files[0].Name == s.Path {
		folder = cmp.Or(folder, filepath.Dir(path))
	}
	if folder == "" {
		return nil
	}
	read := make([]psl.File, len(s.files))
	for i, file := range s.files {
		read[i] = psl.File{Name: absolute(workDir, file.Name), Text: file.Text}
	}
	unread := psl.Unread(folder, read)
	for i := range unread {
		unread[i].File = prismaconfig.Shown(unread[i].File)
	}
	return unread
}

// takeExternal refuses a list that the config computes, unless a setting takes its place. A list that the config only might have
// stops no push that drops nothing.
func (s *Source) takeExternal(config prismaconfig.Config, given settings.Settings) error {
	s.lists.External.Tables, s.lists.External.Enums = config.Tables.Value, config.Enums.Value
	if given.UsesPrisma() {
		// Prisma runs the config.
		return nil
	}
	for _, list := range []struct {
		name      string
		setting   *input.Input
		certainty prismaconfig.Certainty
		replaced  bool
		unknown   *string
	}{
		{"tables.external", input.IgnoreTables, config.Tables.Certainty, len(given.IgnoreTables) > 0, &s.lists.TablesUnknown},
		{"enums.external", input.IgnoreEnums, config.Enums.Certainty, len(given.IgnoreEnums) > 0, &s.lists.EnumsUnknown},
	} {
		if list.certainty == prismaconfig.Computed && !list.replaced {
			return config.Refusal(list.name).WithHint("Write the names there as strings, or give them in %s.", list.setting)
		}
		if list.certainty != prismaconfig.Literal {
			*list.unknown = config.Doubt(list.name)
		}
	}
	return nil
}

// migrationsFolder is the path itself, or the folder that a config file names.
func migrationsFolder(path string) (string, error) {
	if !prismaconfig.IsFile(path) {
		return path, nil
	}
	file, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return prismaconfig.Read(file).MigrationsPath()
}

func absolute(workDir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(workDir, path)
}
