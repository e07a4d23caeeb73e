package mysql

import (
	"math/big"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/plan"
)

// Convert says how a column changes type. Two types have no cast where the server's conversion would be nonsense. For example,
// it converts a number to the enum value at that position.
func (Dialect) Convert(from, to catalog.Type) plan.Conversion {
	from.Enum = to.Enum
	switch {
	case from == to:
		return plan.Unchanged
	case widens(from, to):
		return plan.Widening
	case castable(from, to):
		return plan.Cast
	default:
		return plan.Remake
	}
}

func isNumber(t catalog.Type) bool { return familyOf(t) >= integerFamily && familyOf(t) <= floatFamily }

func castable(from, to catalog.Type) bool {
	source, target := familyOf(from), familyOf(to)
	switch {
	case from.Name == "BIT" || to.Name == "BIT":
		return source == target
	case target == enumFamily:
		return collated(from) || from.Raw
	case from.Raw || to.Raw || source == textFamily || target == textFamily:
		return true
	case source == dateFamily:
		return target == dateFamily || target == timeFamily
	default:
		return source == target || isNumber(from) && isNumber(to) && to.Name != "YEAR"
	}
}

func widens(from, to catalog.Type) bool {
	source, target := familyOf(from), familyOf(to)
	fromSize, fromScale := sizes(from)
	toSize, toScale := sizes(to)
	switch {
	case from.Name == "BIT" && target != integerFamily, to.Name == "YEAR":
		return false
	case source == integerFamily && target == integerFamily:
		fromLeast, fromMost := bounds(from)
		toLeast, toMost := bounds(to)
		return toLeast.Cmp(fromLeast) <= 0 && toMost.Cmp(fromMost) >= 0
	case source == integerFamily && target == decimalFamily:
		_, most := bounds(from)
		return len(most.String()) <= toSize-toScale
	case source != target:
		return false
	case source == enumFamily:
		kept := setOf(to.Values())
		return !slices.ContainsFunc(from.Values(), func(value string) bool { return !kept[value] })
	case source == floatFamily:
		return to.Name == "DOUBLE"
	case source == textFamily || source == bytesFamily:
		return fitsUnchanged(from, to)
	default:
		return !from.Raw && from.Name == to.Name && toScale >= fromScale && toSize-toScale >= fromSize-fromScale
	}
}

// fitsUnchanged reports whether every string of one type is stored unchanged in another type of its family. CHAR drops trailing
// spaces, and BINARY pads with zero bytes.
func fitsUnchanged(from, to catalog.Type) bool {
	fromSize, _ := sizes(from)
	toSize, _ := sizes(to)
	if isLargeObject(to) {
		const mostBytesPerCharacter = 4
		return max(builtinOf(from).capacity, fromSize*mostBytesPerCharacter) <= builtinOf(to).capacity
	}
	return !isLargeObject(from) && fromSize <= toSize && to.Name != "BINARY" && (to.Name != "CHAR" || from.Name == "CHAR")
}

// bounds are the least and greatest values of an integer type.
func bounds(t catalog.Type) (least, most *big.Int) {
	if t.Name == "YEAR" {
		return big.NewInt(0), big.NewInt(2155)
	}
	size, _ := sizes(t)
	limit, one := new(big.Int), big.NewInt(1)
	limit.Lsh(one, uint(max(size, builtinOf(t).capacity)))
	least = new(big.Int)
	if t.Name != "BIT" && !strings.HasSuffix(t.Name, unsigned) {
		least.Neg(limit.Rsh(limit, 1))
	}
	return least, limit.Sub(limit, one)
}
