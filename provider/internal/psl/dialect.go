package psl

// dialect is what Prisma allows for one provider.
type dialect struct {
	// maxName is the most bytes in a constraint's name.
	maxName int
	// maxColumns is the most columns that the server allows in a table.
	maxColumns int
	natives    map[string]nativeRule
	// scopes say which constraints may not share a name.
	scopes []nameScope
	// emulatedActions are the referential actions under relationMode = "prisma".
	emulatedActions []string

	lists, namespaces, extensions, shardKeys                 bool
	namedPrimaryKeys, namedForeignKeys                       bool
	indexMethods, partialIndexes, fulltext, prefixLengths    bool
	nonIDAutoincrement, freeAutoincrement, setNullOnRequired bool
}

var dialects = map[Provider]*dialect{
	PostgreSQL: {
		maxName:    63,
		maxColumns: 1600,
		natives:    postgresNatives,
		scopes: []nameScope{
			{kinds: primaryKeyName | indexName},
			{kinds: primaryKeyName | indexName | foreignKeyName, perTable: true},
		},
		emulatedActions: []string{"Cascade", "Restrict", "SetNull"},
		lists:           true, namespaces: true, extensions: true,
		namedPrimaryKeys: true, namedForeignKeys: true,
		indexMethods: true, partialIndexes: true,
		nonIDAutoincrement: true, freeAutoincrement: true, setNullOnRequired: true,
	},
	MySQL: {
		maxName:          64,
		maxColumns:       4096,
		natives:          mysqlNatives,
		scopes:           []nameScope{{kinds: foreignKeyName}, {kinds: indexName, perTable: true}},
		emulatedActions:  []string{"Cascade", "Restrict", "NoAction", "SetNull"},
		namedForeignKeys: true,
		fulltext:         true, shardKeys: true, prefixLengths: true,
		nonIDAutoincrement: true,
	},
	SQLite: {
		maxName:         10000,
		maxColumns:      2000,
		scopes:          []nameScope{{kinds: indexName}},
		emulatedActions: []string{"Cascade", "Restrict", "SetNull"},
		partialIndexes:  true,
	},
}
