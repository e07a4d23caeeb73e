package sqlite

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"

// This file has what only SQLite knows about the objects in a catalog. An object without details reads as the zero value.

type sqliteTable struct {
	// strict marks a live STRICT table.
	strict bool
}

type sqliteColumn struct {
	// declaredType and declaredDefault are a live column's, as they stand in its CREATE TABLE.
	declaredType, declaredDefault string
}

type sqliteIndex struct {
	// constraint marks a live index that SQLite made for a PRIMARY KEY or UNIQUE clause. Only a rebuild can drop it.
	constraint bool
}

type sqliteForeignKey struct {
	// deferral is the DEFERRABLE clause of a hand-made key.
	deferral string
}

func tableDetails(table *catalog.Table) sqliteTable {
	details, _ := table.Details.(sqliteTable)
	return details
}

func columnDetails(column *catalog.Column) sqliteColumn {
	details, _ := column.Details.(sqliteColumn)
	return details
}

func indexDetails(index *catalog.Index) sqliteIndex {
	details, _ := index.Details.(sqliteIndex)
	return details
}

func keyDetails(key *catalog.ForeignKey) sqliteForeignKey {
	details, _ := key.Details.(sqliteForeignKey)
	return details
}
