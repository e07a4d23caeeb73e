package operation

import (
	"slices"
	"strings"
)

// Losses are the labels of the destructive operations.
func Losses(operations []Operation) (labels []string) {
	for _, o := range operations {
		if o.IsDestructive() {
			labels = append(labels, o.Label)
		}
	}
	return labels
}

// AccessChanges are the labels of the operations that turn off row-level security, or drop one of its policies with nothing in its
// place. Like Prisma, it goes by what each operation says that it is, and does not read SQL.
func AccessChanges(operations []Operation) (labels []string) {
	var created []object
	var dropped []Operation
	for _, o := range operations {
		on := o.object()
		policy := strings.Join([]string{"rlsPolicy", on.Schema, on.Table, ""}, ".")
		switch name, isPolicy := strings.CutPrefix(o.ID, policy); {
		case on.ObjectType == "rowLevelSecurity" && strings.HasSuffix(o.ID, ".disable"):
			labels = append(labels, o.Label)
		case !isPolicy:
		case name == on.Name && o.OperationClass == "additive":
			created = append(created, on)
		case name == on.Name+".drop" && slices.Contains(created, on):
			created = slices.DeleteFunc(created, func(c object) bool { return c == on })
		case name == on.Name+".drop":
			dropped = append(dropped, o)
		case strings.HasSuffix(name, ".rename"):
			if at := slices.Index(created, object{on.ObjectType, on.Schema, on.Table, strings.TrimSuffix(name, ".rename")}); at >= 0 {
				created[at] = on
			}
		}
	}
	for _, o := range dropped {
		if !slices.ContainsFunc(created, o.object().isReplacedBy) {
			labels = append(labels, o.Label)
		}
	}
	return labels
}

// isReplacedBy compares two policies without the hash of their content, with which a generated name ends.
func (o object) isReplacedBy(other object) bool {
	return o.Schema == other.Schema && o.Table == other.Table && withoutHash(o.Name) == withoutHash(other.Name)
}

func withoutHash(name string) string {
	const length = 8
	if at := len(name) - length - 1; at > 0 && name[at] == '_' && strings.Trim(name[at+1:], "0123456789abcdef") == "" {
		return name[:at]
	}
	return name
}
