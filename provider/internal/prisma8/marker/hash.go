package marker

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// MigrationHash is the hash of a migration.json and its ops.json, both decoded into an any.
func MigrationHash(manifest map[string]any, operations any) string {
	manifest = maps.Clone(manifest)
	delete(manifest, "migrationHash")
	return Sum(Canonical([]any{Sum(Canonical(manifest)), Sum(Canonical(operations))}))
}

// StorageHash is what storage.storageHash must be for a decoded contract.json that no one has edited.
// It is the hash of an indented contract that has nothing but that storage.
func StorageHash(contract map[string]any) string {
	storage, _ := hashedPart(contract["storage"], nil).(map[string]any)
	compact := `{"schemaVersion":"1","targetFamily":` + Canonical(contract["targetFamily"]) + `,"target":` + Canonical(contract["target"]) +
		`,"profileHash":"","roots":{},"domain":{"namespaces":{}},"storage":` + Canonical(storage) +
		`,"capabilities":{},"extensions":{},"meta":{}}`
	var indented bytes.Buffer
	// The text is valid JSON, so this cannot fail.
	_ = json.Indent(&indented, []byte(compact), "", "  ")
	return Sum(indented.String())
}

// The depths below storage of namespaces.NAME.entries.table.NAME, and of the kind of a namespace.
const tableDepth, kindDepth = 5, 3

// hashedPart copies the value at a path below storage, without what the hash leaves out.
func hashedPart(value any, path []string) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = hashedPart(item, path)
		}
		if within, ok := inTable(path); ok && len(within) == 1 && slices.Contains([]string{"checks", "indexes", "uniques"}, within[0]) {
			slices.SortStableFunc(items, func(a, b any) int { return CompareStrings(nameOf(a), nameOf(b)) })
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for key, field := range value {
			if below := append(path, key); isHashed(field, below) { //nolint:gocritic // The siblings take turns with one slice.
				fields[key] = hashedPart(field, below)
			}
		}
		return fields
	}
	return value
}

func isHashed(value any, path []string) bool {
	switch key := path[len(path)-1]; {
	case key == "_generated", key == "storageHash" && len(path) == 1, key == "kind" && len(path) == kindDepth && path[0] == "namespaces":
		return false
	case key == "generated" && value == false, (key == "onDelete" || key == "onUpdate") && value == "noAction":
		return false
	}
	list, isList := value.([]any)
	fields, isObject := value.(map[string]any)
	isBlank := value == false || isList && len(list) == 0 || isObject && len(fields) == 0
	return !isBlank || countsWhenBlank(path)
}

// countsWhenBlank reports whether a false, [] or {} is hashed at this path.
func countsWhenBlank(path []string) bool {
	if key := path[len(path)-1]; key == "nullable" || key == "elementNullable" && len(path) > 1 && path[len(path)-2] == "many" {
		return true
	}
	if within, ok := inTable(path); ok {
		return len(within) == 0 ||
			len(within) == 1 && slices.Contains([]string{"uniques", "indexes", "foreignKeys"}, within[0]) ||
			slices.Equal(within, []string{"indexes", "unique"}) ||
			len(within) >= 4 && within[0] == "columns" && within[2] == "default" && within[3] == "value"
	}
	return path[0] == "namespaces" &&
		(len(path) == 1 || len(path) > 2 && path[2] == "entries" && (len(path) == 3 || len(path) == 4 && path[3] == "table"))
}

// inTable returns the rest of a path that leads through a table.
func inTable(path []string) ([]string, bool) {
	if len(path) < tableDepth || path[0] != "namespaces" || path[2] != "entries" || path[3] != "table" {
		return nil, false
	}
	return path[tableDepth:], true
}

func nameOf(value any) string {
	fields, _ := value.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}
