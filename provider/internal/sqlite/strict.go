package sqlite

import (
	"cmp"
	"encoding/hex"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlscan"
)

// strictTypes replace the type names that a STRICT table does not accept. INT, unlike INTEGER, keeps a key from becoming the
// rowid. Prisma stores a DateTime as a number or as text, depending on its driver.
var strictTypes = map[string]string{typeBoolean: "INT", typeBigInt: "INT", typeDateTime: "ANY", typeJSON: typeText}

// fitStrict makes a wanted column one that a STRICT table can have. from is nil for a new one.
func fitStrict(from, to *catalog.Column) {
	// A STRICT table has no DECIMAL. The column becomes a REAL, and its rows are checked against that type.
	if to.Type.Name == typeDecimal {
		to.Type.Name = typeFloat
	}
	// Prisma gives bytes their default as text.
	if to.Type.Name == typeBytes && to.Constant && to.Default[0] == '\'' && isHex(to.Default[1:len(to.Default)-1]) {
		to.Default = "X" + to.Default
	}
	substitute := strictTypes[to.Type.Name]
	if from != nil && substitute != "" && readType(substitute) == readType(fold(columnDetails(from).declaredType)) {
		from.Type = to.Type
	}
}

func isHex(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil
}

func (d *definition) strict() bool { return sqlscan.Index(tokens(d.options), "STRICT") >= 0 }

// declare is the type name to write in this table.
func (d *definition) declare(t catalog.Type) string {
	if !d.strict() {
		return t.Name
	}
	return cmp.Or(strictTypes[t.Name], t.Name)
}
