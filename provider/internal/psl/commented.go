package psl

import (
	"strconv"
	"strings"
)

// unreadableTable starts the note that `prisma db pull` puts above a model whose columns it cannot see.
const unreadableTable = "/// We could not retrieve columns for the underlying table."

// commentedOut finds the objects that `prisma db pull` could write only as comments: a column or an
// enum value whose name has no letter from which to make a field's, and a table with no readable columns.
func commentedOut(files []File) map[string]bool {
	names, unreadable := map[string]bool{}, false
	for _, file := range files {
		for line := range strings.FieldsFuncSeq(file.Text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			line = strings.TrimSpace(line)
			text, isComment := strings.CutPrefix(line, "// ")
			switch {
			case strings.HasPrefix(line, "///"):
				unreadable = unreadable || strings.HasPrefix(line, unreadableTable)
			case !isComment || text == "}":
				unreadable = false
			case unreadable && strings.HasPrefix(text, "model "):
				names[strings.Fields(text)[1]] = true
			default:
				name := mappedName(text)
				if name != "" && (unreadable || strings.HasPrefix(text, name+" ") && !strings.ContainsFunc(name, isASCIILetter)) {
					names[name] = true
				}
			}
		}
	}
	return names
}

// mappedName is the argument of a line's @map or @@map, if it has one.
func mappedName(line string) string {
	_, argument, _ := strings.Cut(line, "@map(")
	quoted, _ := strconv.QuotedPrefix(argument)
	name, _ := strconv.Unquote(quoted)
	return name
}

func isASCIILetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
