package sqlite

import (
	"cmp"
	"encoding/hex"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
)

// strictTypes stand in for the type names that a STRICT table does not know. INT keeps a key from becoming the rowid.
// Prisma stores a DateTime as a number or as text, depending on its driver.
var strictTypes = map[string]string{typeBoolean: "INT", typeBigInt: "INT", typeDateTime: "ANY", typeJSON: typeText}

// fitStrict makes a wanted column one that a STRICT table can have. from is nil for a new one.
func fitStrict(from, to *catalog.Column) {
	// The rows are to be judged by what a REAL keeps of them.
	if to.Type.Name == typeDecimal {
		to.Type.Name = typeFloat
	}
	// Prisma gives bytes their default as text.
	if to.Type.Name == typeBytes && to.Constant && to.Default[0] == '\'' && isHex(to.Default[1:len(to.Default)-1]) {
		to.Default = "X" + to.Default
	}
	if standIn := strictTypes[to.Type.Name]; from != nil && standIn != "" && readType(standIn) == readType(fold(columnDetails(from).declaredType)) {
		from.Type = to.Type
	}
}

func isHex(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil
}

func (d *definition) strict() bool { return find(tokens(d.options), "STRICT") >= 0 }

// declare is the name under which the table can have the type.
func (d *definition) declare(t catalog.Type) string {
	if !d.strict() {
		return t.Name
	}
	return cmp.Or(strictTypes[t.Name], t.Name)
}
