package contract

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/textfile"
)

const (
	// FileName is the one that Prisma gives a contract, unless its source has another.
	FileName = "contract.json"
	maxSize  = 64 << 20
	// checkoutTime is how far apart a checkout or a copy may write two files of one folder.
	checkoutTime = time.Second
)

// Source is a file in Prisma 8's schema language.
type Source struct{ Name, Text string }

// HasHeader reports whether a schema starts with the comment that Prisma 8 puts there.
func HasHeader(text string) bool {
	line, _, _ := strings.Cut(strings.TrimLeft(text, "\ufeff \t\r\n"), "\n")
	words := strings.Fields(strings.TrimPrefix(line, "//"))
	return strings.HasPrefix(line, "//") && len(words) > 1 && words[0] == "use" && (words[1] == "prisma-8" || words[1] == "prisma-next")
}

// Beside is the contract that Prisma has emitted for a schema file, or into a folder. It is empty if there is none.
func Beside(path string) string {
	for _, name := range []string{
		filepath.Join(path, FileName), strings.TrimSuffix(path, ".prisma") + ".json", filepath.Join(filepath.Dir(path), FileName),
	} {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			return name
		} else if filepath.Ext(path) != ".prisma" {
			break
		}
	}
	return ""
}

// Read returns the text of a contract.
func Read(name string) (string, error) {
	text, err := textfile.Read(name, maxSize+1)
	if err != nil {
		return "", failure.New(failure.Permanent, "", "cannot read the contract: %v", err).WithHint(EmitHint)
	}
	if len(text) > maxSize {
		return "", failure.New(failure.Permanent, "", "%s is over the limit of %d MiB", name, maxSize>>20)
	}
	return text, nil
}

// CheckCurrent refuses a contract, read from its file, that was not emitted from the sources as they are now. A contract has no hash of
// its sources, so this goes by the files' times, and by the models and fields, which a checkout does not change.
func (c *Contract) CheckCurrent(sources []Source) error {
	emitted, err := os.Stat(c.name)
	for _, source := range sources {
		if saved, _ := os.Stat(source.Name); err == nil && saved != nil && saved.ModTime().Sub(emitted.ModTime()) > checkoutTime {
			return c.stale(source.Name + " has been saved since it was emitted")
		}
	}
	if difference := c.differsFrom(outline(sources)); difference != "" {
		return c.stale(difference)
	}
	return err
}

func (c *Contract) stale(why string) error {
	return failure.New(failure.Permanent, "", "%s is out of date: %s", c.name, why).
		WithHint(EmitHint+" To push the contract as it is, give its own path as %s.", input.SchemaPath)
}
