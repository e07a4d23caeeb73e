package connection

import (
	"net/url"
	"slices"
	"strings"
)

// ToolParameters are those that other migration tools read from their URLs, and that Prisma does not know.
type ToolParameters struct {
	// LaterSchemas are the search path after its first schema, which becomes the URL's schema.
	LaterSchemas []string
	HistoryTable string
}

// TakeToolParameters reads them, and returns the URL without them.
func TakeToolParameters(rawURL string) (string, ToolParameters) {
	var found ToolParameters
	base, query, _ := strings.Cut(trim(rawURL), "?")
	pairs, taken := strings.Split(query, "&"), false
	for _, given := range parseQuery(query) {
		pair := &pairs[given.place-1]
		switch given.name {
		case "search_path", "currentSchema":
			var path []string
			for schema := range strings.SplitSeq(given.value, ",") {
				if schema = strings.Trim(schema, `" `); schema != "" && schema != "$user" {
					path = append(path, schema)
				}
			}
			if *pair = ""; len(path) > 0 {
				*pair, found.LaterSchemas = "schema="+url.QueryEscape(path[0]), path[1:]
			}
		case "x-migrations-table":
			*pair, found.HistoryTable = "", given.value
		case "x-migrations-table-quoted", "x-multi-statement", "x-multi-statement-max-size", "multiStatements", "parseTime":
			*pair = ""
		default:
			continue
		}
		taken = true
	}
	if !taken {
		return rawURL, found
	}
	return base + "?" + strings.Join(slices.DeleteFunc(pairs, func(pair string) bool { return pair == "" }), "&"), found
}
