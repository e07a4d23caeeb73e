package routine

import "github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"

// withoutModifiers takes out the words that MySQL and SQLite allow between a statement's verb and its table,
// and puts in the INTO that MySQL lets an INSERT leave out.
func withoutModifiers(dialect sqlscan.Dialect, tokens []sqlscan.Token) []sqlscan.Token {
	var plain []sqlscan.Token
	for i := 0; i < len(tokens); i++ {
		verb := tokens[i]
		if plain = append(plain, verb); dialect == sqlscan.PostgreSQL || !verb.Is("INSERT", "REPLACE", "UPDATE", "DELETE") {
			continue
		}
		for at(tokens, i+1).Is("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "QUICK", "IGNORE") {
			i++
		}
		if at(tokens, i+1).Is("OR") {
			i += 2
		}
		if next := at(tokens, i+1); verb.Is("INSERT", "REPLACE") && next.IsName() && !next.Is("INTO") {
			plain = append(plain, dialect.List("INTO")...)
		}
	}
	return plain
}
