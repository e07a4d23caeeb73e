// Package contract reads the contract.json that Prisma 8 emits, and turns its storage section into the catalog that Prisma 8
// would make. It shares nothing with the reader of Prisma 5 to 7, so that either can change alone.
package contract

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/input"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// EmitHint is the cure for a contract that is missing, stale or damaged.
const EmitHint = "Run `prisma contract emit`."

// Contract is a contract.json that has been checked.
type Contract struct {
	// JSON is the whole file without its layout, and so is the same in every checkout.
	JSON                     string
	StorageHash, ProfileHash string

	name     string
	document document
	storage  storage
}

// document is the top of the file. The sections that are kept as text are for Prisma's client.
type document struct {
	SchemaVersion, TargetFamily, Target, ProfileHash, CoreHash string
	DefaultControlPolicy                                       string
	Extensions                                                 map[string]json.RawMessage
	Storage                                                    any
	Domain, Roots, Execution, Capabilities, Meta               json.RawMessage
	Generated                                                  json.RawMessage `json:"_generated"`
}

// Is reports whether a text is JSON, and so no schema in Prisma's language.
func Is(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, "\ufeff \t\r\n"), "{") }

// Parse refuses a contract that has been edited, or that says anything which a push would not carry out.
func Parse(name, text string) (*Contract, error) {
	c := &Contract{name: name}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(strings.TrimPrefix(text, "\ufeff"))); err != nil {
		return nil, c.damaged("it is not JSON: %v", err)
	}
	if c.JSON = compact.String(); !utf8.ValidString(c.JSON) {
		return nil, c.damaged("it is not valid UTF-8")
	}
	// Another version may have other keys, so the version is the better thing to report.
	keys := c.decode("the file", compact.Bytes(), &c.document)
	if err := cmp.Or(c.checkKind(), keys); err != nil {
		return nil, err
	}
	if err := c.decode("storage", []byte(marker.Canonical(c.document.Storage)), &c.storage); err != nil {
		return nil, err
	}
	c.StorageHash, c.ProfileHash = c.storage.StorageHash, c.document.ProfileHash
	if err := c.storage.decodeTables(c); err != nil {
		return nil, err
	}
	if _, err := c.lower(); err != nil {
		return nil, err
	}
	hashed := map[string]any{"targetFamily": c.document.TargetFamily, "target": c.document.Target, "storage": c.document.Storage}
	if c.document.Storage = nil; marker.StorageHash(hashed) != c.StorageHash || c.ProfileHash == "" {
		return nil, c.damaged("its hash does not match its content, so it has been edited or merged by hand")
	}
	return c, nil
}

func (c *Contract) checkKind() error {
	switch d := c.document; {
	case d.SchemaVersion+d.TargetFamily+d.Target == "":
		return c.damaged("it has no schemaVersion and no target")
	case d.SchemaVersion != "1":
		return c.unknown("the schemaVersion %q", d.SchemaVersion)
	case d.TargetFamily != "sql" || d.Target != "postgres":
		return c.unknown("the target %q", d.Target)
	case len(d.Extensions) > 0:
		// A pack has migrations and a marker of its own, and the contract holds neither.
		return c.unknown("the extension pack %q", sortedKeys(d.Extensions)[0])
	}
	return nil
}

// Catalog returns a new copy of what Prisma 8 would make.
func (c *Contract) Catalog() *catalog.Database {
	database, _ := c.lower() // Parse has seen it succeed.
	return database
}

// Stored is the contract as Prisma keeps it in a database, without the keys that are about the file.
func (c *Contract) Stored() string {
	var sections map[string]json.RawMessage
	_ = json.Unmarshal([]byte(c.JSON), &sections) // Parse has seen that it is an object.
	delete(sections, "schemaVersion")
	delete(sections, "_generated")
	field := func(key string) string { return marker.Canonical(key) + ":" + string(sections[key]) }
	return "{" + sqltext.List(sortedKeys(sections), field) + "}"
}

// Roles are those that the contract names, and that something else must create.
func (c *Contract) Roles() (names []string) {
	for _, id := range sortedKeys(c.storage.Namespaces) {
		for _, role := range sortedValues(c.storage.Namespaces[id].Entries.Role) {
			names = append(names, role.Name)
		}
	}
	return names
}

// decode takes a key that the struct lacks for a feature that we do not know.
func (c *Contract) decode(place string, text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return c.unknown("a value of type %s for %q in %s", mistyped.Value, mistyped.Field, place)
	} else if err != nil {
		return c.unknown("an %s in %s", strings.TrimPrefix(err.Error(), "json: "), place)
	}
	return nil
}

func (c *Contract) damaged(format string, args ...any) error {
	return failure.New(failure.Permanent, "", "%s is not a contract that Prisma 8 emitted: "+format, append([]any{c.name}, args...)...).
		WithHint(EmitHint)
}

func (c *Contract) unknown(format string, args ...any) error {
	return failure.New(failure.Permanent, "", "%s has "+format+", which the builtin engine cannot push", append([]any{c.name}, args...)...).
		WithHint("Upgrade dbmigrate, or have the project's own Prisma CLI do the work, with %s.", input.Engine.Is(settings.EnginePrisma))
}
