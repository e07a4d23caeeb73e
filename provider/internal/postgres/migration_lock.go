package postgres

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// The migration lock is several advisory locks, which all end with their transaction. Prisma's key is held shared,
// which keeps out whoever takes it exclusively, as Prisma does. Runs of ours exclude each other by a key for each schema.

// prismaKey is the advisory lock that `prisma migrate deploy` takes.
const prismaKey = "72707369"

func (d Dialect) managing(namespaces []string) Dialect {
	d.managed = slices.Sorted(slices.Values(namespaces))
	return d
}

func (d Dialect) managedNamespaces() []string {
	if len(d.managed) == 0 {
		return []string{d.home()}
	}
	return d.managed
}

// tryLock is an expression that says whether it got the whole lock. Two runs cannot each hold a part that the other
// needs, since both take the keys in one order and stop at the first that is taken.
func (d Dialect) tryLock() string {
	tries := []string{"pg_catalog.pg_try_advisory_xact_lock_shared(" + prismaKey + ")"}
	for _, namespace := range d.managedNamespaces() {
		// Pairs of keys are a space of their own. Schemas whose checksums collide only take turns.
		key := int32(crc32.ChecksumIEEE([]byte(clip(namespace, nameLimit))) >> 1)
		tries = append(tries, fmt.Sprintf("pg_catalog.pg_try_advisory_xact_lock(%s, %d)", prismaKey, key))
	}
	return "(" + strings.Join(tries, " AND ") + ")"
}
