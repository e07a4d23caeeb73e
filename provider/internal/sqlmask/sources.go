package sqlmask

import (
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// A source is a variable, a setting or a routine through which a password reaches dynamic SQL. All the strings of a statement
// that names a source are masked, without working out which of them would become its value.

// notVariables are keywords that may stand where a variable's name is looked for.
var notVariables = strings.Fields(`AND AS BEGIN CASE CHAR CURRENT_USER DECLARE ELSE END EXECUTE FALSE FROM IF IN INTO IS LIMIT NOT NULL
	OR PERFORM SELECT SET TEXT THEN TRUE USING VARCHAR WHEN WHERE`)

func isVariable(token sqlscan.Token) bool { return token.IsName() && !token.Is(notVariables...) }

// sourceName is the last part of a name, as a setting such as app.secret is three tokens where it is set.
func sourceName(name string) string {
	return strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
}

func (r *reader) addSource(scope, name string) {
	if r.sources[scope] == nil {
		r.sources[scope] = map[string]bool{}
	}
	if name = sourceName(name); name != "" && !r.sources[scope][name] {
		r.sources[scope][name] = true
		r.sourceCount++
	}
}

func (r *reader) addVariable(name string) { r.addSource(r.scope, name) }

// findSource reports whether the statement that starts with a token names a source. If it gives a source the value of
// another variable, that is one too.
func (r *reader) findSource(token sqlscan.Token) (found bool) {
	if len(r.sources[globalScope])+len(r.variables) == 0 {
		return false
	}
	var previous sqlscan.Token
	for ahead := r.ahead(); !endsStatement(token); previous, token = token, ahead.Next() {
		if found && previous.Is("=") && isVariable(token) && ahead.Peek().Is(";", "|") {
			r.addVariable(token.Name())
		}
		if token.IsName() || token.Kind == sqlscan.String && previous.Is("(") && len(token.Text) < 100 {
			name := sourceName(token.Value())
			found = found || r.sources[globalScope][name] || r.variables[name]
		}
	}
	return found
}

func endsStatement(token sqlscan.Token) bool {
	return token.Kind == sqlscan.End || token.Kind == sqlscan.Delimiter || token.Is(";")
}
