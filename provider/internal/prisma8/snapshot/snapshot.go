// Package snapshot reads the copy of a contract that a Prisma 8 migrations folder keeps for each storage hash.
package snapshot

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prisma8/marker"
)

// Snapshot is what a deploy needs of a contract.
type Snapshot struct {
	ProfileHash string
	// JSON is for the table of contracts. As with Prisma, it is empty if the storage has been edited, and so has another hash.
	JSON    string
	columns []column
	// OwnsTables says that it has a table that something else does not make.
	OwnsTables bool
}

type contract struct {
	SchemaVersion, Target, ProfileHash, DefaultControlPolicy string
	Storage                                                  struct {
		StorageHash string
		Namespaces  map[string]struct {
			Entries struct{ Table map[string]table }
		}
	}
}

type table struct {
	Control string
	Columns map[string]struct {
		DataType, Control string
		Nullable          bool
	}
}

// Parse reads the contract.json that is filed under a storage hash.
func Parse(text, storageHash string) (*Snapshot, error) {
	var whole map[string]any
	var c contract
	if err := cmp.Or(json.Unmarshal([]byte(text), &whole), json.Unmarshal([]byte(text), &c)); err != nil {
		return nil, err
	}
	switch {
	case c.SchemaVersion != "1":
		return nil, fmt.Errorf("its schemaVersion is %q, which this version of dbmigrate does not know", c.SchemaVersion)
	case c.Target != "postgres":
		return nil, fmt.Errorf("it is for the target %q, and only postgres is deployed without Prisma", c.Target)
	case c.Storage.StorageHash != storageHash:
		return nil, fmt.Errorf("it holds another contract, %s", c.Storage.StorageHash)
	}
	s := &Snapshot{ProfileHash: c.ProfileHash}
	if marker.StorageHash(whole) == storageHash {
		s.JSON = marker.Canonical(whole)
	}
	for schema, namespace := range c.Storage.Namespaces {
		for tableName, t := range namespace.Entries.Table {
			control := cmp.Or(t.Control, c.DefaultControlPolicy)
			s.OwnsTables = s.OwnsTables || control != "external"
			for name, declared := range t.Columns {
				if control := cmp.Or(declared.Control, control); control != "external" && control != "observed" {
					s.columns = append(s.columns, newColumn(schema, tableName, name, declared.DataType, declared.Nullable))
				}
			}
		}
	}
	return s, nil
}
