package formats

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/graph"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/operation"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/psl"
)

const (
	// Prisma8 is the name of Prisma 8's format.
	Prisma8      = "prisma8"
	manifestFile = "migration.json"
	opsFile      = "ops.json"
)

// contractSpace is the application's migrations, or an extension's. A folder's Conf is a list of them as JSON, in the order in
// which they are applied, so the names of its fields must not change.
type contractSpace struct {
	Name  string       `json:"name"`
	Edges []graph.Edge `json:"edges"`
	// Target is an extension's head, or the ref that the user chose. The application's may be nil.
	Target *contractRef `json:"target,omitempty"`
}

// contractRef is a file of a space's refs folder.
type contractRef struct {
	Hash       string          `json:"hash"`
	Invariants []string        `json:"invariants"`
	Policies   json.RawMessage `json:"policies,omitempty"`
}

func isPrisma8(files *listing) bool {
	return slices.ContainsFunc(files.names, func(name string) bool {
		return path.Base(name) == manifestFile && files.has(path.Join(path.Dir(name), opsFile))
	})
}

// SplitRef takes the path of a file in a Prisma 8 folder's app/refs apart. For any other path, the ref is empty.
func SplitRef(given string) (dir, ref string) {
	const refs = "/" + marker.AppSpace + "/refs/"
	whole, err := filepath.Abs(given)
	name, isJSON := strings.CutSuffix(filepath.ToSlash(whole), ".json")
	at := strings.LastIndex(name, refs)
	if info, missing := os.Stat(given); err != nil || !isJSON || at < 0 || missing == nil && info.IsDir() {
		return given, ""
	}
	return whole[:max(at, 1)], name[at+len(refs):]
}

func readPrisma8(files *listing) (*history.Folder, error) { return readPrisma8To(files, "") }

// readPrisma8To reads a folder whose application is to arrive at a ref, unless that is empty.
func readPrisma8To(files *listing, ref string) (*history.Folder, error) {
	folder := &history.Folder{Format: Prisma8, Provider: psl.PostgreSQL, Attachments: map[string]string{}}
	edges := map[string][]graph.Edge{marker.AppSpace: nil}
	for _, name := range files.names {
		switch parts := strings.Split(name, "/"); {
		case len(parts) == 2 && parts[1] == manifestFile:
			return nil, failure.New(failure.Permanent, "", "%s is only one contract space of a Prisma 8 migrations folder", files.dir).
				WithHint("Give the folder above it, which also has the snapshots.")
		case len(parts) != 3:
		case parts[0] == "snapshots" && parts[2] == "contract.json":
			folder.Attachments[name] = files.text(name)
		case parts[1] == "refs" && parts[2] == "head.json":
			edges[parts[0]] = slices.Clip(edges[parts[0]])
		case parts[2] == manifestFile, parts[2] == opsFile && !files.has(path.Join(path.Dir(name), manifestFile)):
			edge, err := readEdge(files, folder, path.Dir(name))
			if err != nil {
				return nil, cmp.Or(files.err, err)
			}
			edges[parts[0]] = append(edges[parts[0]], edge)
		}
	}
	var spaces []contractSpace
	extensions := slices.DeleteFunc(slices.Sorted(maps.Keys(edges)), func(name string) bool { return name == marker.AppSpace })
	for _, name := range append(extensions, marker.AppSpace) {
		space, target := contractSpace{Name: name, Edges: edges[name]}, "head"
		if name == marker.AppSpace {
			target = ref
		}
		if target != "" {
			var err error
			if space.Target, err = readRef(files, name+"/refs/"+target+".json"); err != nil {
				return nil, cmp.Or(files.err, err)
			}
		}
		spaces = append(spaces, space)
	}
	conf, err := json.Marshal(spaces)
	folder.Conf = string(conf)
	return folder, cmp.Or(files.err, err)
}

// readEdge checks a migration's two files against each other, and adds it to the folder.
func readEdge(files *listing, folder *history.Folder, dir string) (graph.Edge, error) {
	var manifest struct {
		From, To, CreatedAt, MigrationHash string
		ProvidedInvariants                 []string
	}
	var hashedManifest map[string]any
	var hashedOperations []any
	manifestName, opsName := dir+"/"+manifestFile, dir+"/"+opsFile
	manifestText, opsText := files.text(manifestName), files.text(opsName)
	if err := cmp.Or(json.Unmarshal([]byte(manifestText), &hashedManifest), decodeStrictly(manifestText, &manifest)); err != nil {
		return graph.Edge{}, notUnderstood(files.path(manifestName), err)
	}
	if err := json.Unmarshal([]byte(opsText), &hashedOperations); err != nil {
		return graph.Edge{}, notUnderstood(files.path(opsName), err)
	}
	operations, err := operation.Parse(opsText)
	if err != nil {
		return graph.Edge{}, notUnderstood(files.path(opsName), err)
	}
	if marker.MigrationHash(hashedManifest, hashedOperations) != manifest.MigrationHash ||
		!slices.Equal(operation.Invariants(operations), manifest.ProvidedInvariants) {
		return graph.Edge{}, failure.New(failure.Permanent, "MIGRATION.HASH_MISMATCH",
			"migration %s does not have the hash that its %s records, so one of its files was edited or damaged", dir, manifestFile).
			WithHint("Restore the files, or write them anew:   node %s", files.path(dir+"/migration.ts"))
	}
	m := history.NewMigration(dir, asScript(operations).text)
	// The script lacks the checks, so a saved plan must cover the hash too.
	m.Checksum, m.Conf = manifest.MigrationHash, "migrationHash:"+short(manifest.MigrationHash)
	folder.Migrations, folder.Attachments[opsName] = append(folder.Migrations, m), opsText
	return graph.Edge{
		Name: path.Base(dir), Hash: manifest.MigrationHash, From: cmp.Or(manifest.From, marker.Empty), To: manifest.To,
		CreatedAt: manifest.CreatedAt, Invariants: manifest.ProvidedInvariants,
		Losses: operation.Losses(operations), AccessChanges: operation.AccessChanges(operations),
		Unfilled: len(operations) == 0 && files.has(dir+"/migration.ts") && callsPlaceholder(files.text(dir+"/migration.ts")),
	}, nil
}

func callsPlaceholder(source string) bool {
	for l := range lines(source) {
		if code, _, _ := strings.Cut(l.text, "//"); strings.Contains(code, "placeholder(") {
			return true
		}
	}
	return false
}

func readRef(files *listing, name string) (*contractRef, error) {
	var ref contractRef
	err := decodeStrictly(files.text(name), &ref)
	if err == nil {
		_, err = marker.ParsePolicies(ref.Policies)
	}
	if err == nil && ref.Hash == "" {
		err = errors.New("it has no hash")
	}
	if err != nil {
		return nil, notUnderstood(files.path(name), err)
	}
	return &ref, nil
}

func decodeStrictly(text string, into any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// short is enough of a hash for a person to tell it from the others.
func short(hash string) string { return hash[:min(len(hash), 12)] }
