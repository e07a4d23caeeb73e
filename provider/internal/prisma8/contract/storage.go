package contract

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
)

// These types have every key that the storage section may have. Any other is an error.

type storage struct {
	StorageHash string
	// Types are names for a codec with its parameters. They make nothing in a database.
	Types map[string]struct {
		Kind, CodecID, DataType string
		TypeParams              typeParams
	}
	Namespaces map[string]*namespace
}

type namespace struct {
	ID, Kind string
	Entries  struct {
		Table map[string]json.RawMessage
		Enums map[string]struct {
			Kind, TypeName, Control string
			Members                 []string
		} `json:"native_enum"`
		Extension map[string]struct{ Kind, Name, Control string }
		Role      map[string]struct{ Kind, Name, NamespaceID, Control string }
		RLS       map[string]struct{ Kind, TableName, NamespaceID string }
		Policy    map[string]policy
		// These two reach the database only as the checks that the tables list.
		ValueSet, ValueObject json.RawMessage
	}
	tables map[string]table
}

type table struct {
	Columns     map[string]column
	PrimaryKey  *key
	Uniques     []key
	Indexes     []index
	ForeignKeys []foreignKey
	Checks      []struct{ Name, Prefix, Expression string }
	Control     string
}

type column struct {
	DataType, CodecID, Control string
	Nullable                   bool
	// Many is false, or an object for a list.
	Many       any
	TypeParams typeParams
	Default    *struct {
		Kind, Expression string
		Value            any
	}
	ValueSet json.RawMessage
}

type typeParams struct {
	Length, Precision, Scale *int
	TypeName, SQL            string
}

type key struct {
	Name    string
	Columns []string
}

type index struct {
	Name, Prefix, Expression, Where, Type string
	Columns                               []string
	Unique                                bool
	Options                               json.RawMessage
}

type foreignKey struct {
	Name, OnDelete, OnUpdate string
	Source, Target           struct {
		NamespaceID, TableName, SpaceID string
		Columns                         []string
	}
	// Index points at one of the table's own indexes.
	Index json.RawMessage
}

type policy struct {
	Kind, Name, Prefix, TableName, NamespaceID, Operation, Using, WithCheck string
	Roles                                                                   []string
	Permissive                                                              bool
}

// decodeTables takes the tables one by one, so that an error can name its table.
func (s *storage) decodeTables(c *Contract) error {
	for _, id := range sortedKeys(s.Namespaces) {
		space := s.Namespaces[id]
		if space == nil {
			return c.damaged("the namespace %q is null", id)
		}
		space.tables = make(map[string]table, len(space.Entries.Table))
		for _, name := range sortedKeys(space.Entries.Table) {
			var decoded table
			if err := c.decode("the table "+id+"."+name, space.Entries.Table[name], &decoded); err != nil {
				return err
			}
			space.tables[name] = decoded
		}
		space.Entries.Table = nil
	}
	return nil
}

// sortedKeys has the order in which Prisma reads an emitted object, and so the order of a new table's columns.
func sortedKeys[T any](object map[string]T) []string {
	return slices.SortedFunc(maps.Keys(object), marker.CompareKeys)
}

func sortedValues[T any](object map[string]T) (values []T) {
	for _, key := range sortedKeys(object) {
		values = append(values, object[key])
	}
	return values
}
