package sqlite

import (
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// tokens scans text that SQLite has accepted. It leaves out a comment that is never closed, which SQLite allows at the end.
func tokens(sql string) []sqlscan.Token {
	return slices.DeleteFunc(sqlscan.SQLite.List(sql), func(token sqlscan.Token) bool { return token.Unclosed })
}

// isConstant reports whether a default is a literal, which is all that ADD COLUMN takes.
func isConstant(sql string) bool {
	list := tokens(sql)
	if len(list) == 2 && list[0].Is("-", "+") && list[1].Kind == sqlscan.Number {
		list = list[1:]
	}
	return len(list) == 1 && (list[0].Kind == sqlscan.String || list[0].Kind == sqlscan.Number || list[0].Is("TRUE", "FALSE", "NULL"))
}

// items returns what the first parentheses hold, cut at its commas, and the tokens after them.
func items(list []sqlscan.Token) (parts [][]sqlscan.Token, rest []sqlscan.Token) {
	open := sqlscan.Index(list, "(")
	if open < 0 {
		return nil, nil
	}
	end, from := sqlscan.Closing(list, open), open+1
	for i := from; i <= end; i++ {
		if list[i].Is("(") {
			i = sqlscan.Closing(list, i)
		} else if list[i].Is(",") || i == end {
			parts, from = append(parts, list[from:i]), i+1
		}
	}
	return parts, list[end+1:]
}

// mentions reports whether the parentheses in the SQL, or what follows them, name the column.
func mentions(sql, column string) bool {
	list := tokens(sql)
	for i := max(sqlscan.Index(list, "("), 0); i < len(list); i++ {
		if list[i].Kind != sqlscan.String && fold(list[i].Name()) == fold(column) && !sqlscan.Starts(list[i+1:], "(") {
			return true
		}
	}
	return false
}
