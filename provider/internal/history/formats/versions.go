package formats

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
)

// compareNumbers orders two strings of digits as numbers, however long they are.
func compareNumbers(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// compareVersions orders versions such as 1.10 and 1.9 part by part. Trailing zeros do not count.
func compareVersions(a, b string) (order int) {
	for order == 0 && a+b != "" {
		var partA, partB string
		partA, a, _ = strings.Cut(a, ".")
		partB, b, _ = strings.Cut(b, ".")
		order = compareNumbers(partA, partB)
	}
	return order
}

// number is the digits of a file's name as a table of whole numbers has them.
func number(digits, file string) (string, error) {
	value, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return "", failure.New(failure.Permanent, "", "the version of migration %s is too large for its history table", file)
	}
	return strconv.FormatInt(value, 10), nil
}

// sortByVersion refuses two migrations of one version, of which the history could record only one.
func sortByVersion(migrations []history.Migration) error {
	slices.SortStableFunc(migrations, func(a, b history.Migration) int { return compareVersions(a.Version, b.Version) })
	for i := 1; i < len(migrations); i++ {
		if compareVersions(migrations[i-1].Version, migrations[i].Version) == 0 {
			return sameVersion(migrations[i-1].Name, migrations[i].Name)
		}
	}
	return nil
}

func sameVersion(first, second string) error {
	return failure.New(failure.Permanent, "", "the migrations %s and %s have the same version", first, second).
		WithHint("Give a new version to the one that has not been applied anywhere.")
}
