package postgres

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqltext"
)

// The migration lock is several advisory locks, which all end with their transaction. The key of the tool that we stand in
// for is held shared, which keeps that tool out, since it takes the key exclusively. Our own runs exclude each other by a
// key for each schema.

const (
	// prismaKey is the advisory lock that Prisma's migrations take, and so the one that a push holds.
	prismaKey = 72707369
	// schemaKeys is the first of the two keys of a schema's lock.
	schemaKeys = 72707369
)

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

// tryLock is an expression that says whether a push got the whole lock.
func (d Dialect) tryLock() string { return d.tryLockWith(prismaKey) }

// tryLockWith takes the other tool's keys, if it has any. Two runs cannot each hold a part that the other needs,
// since both take the keys in one order and stop at the first that is taken.
func (d Dialect) tryLockWith(toolKeys ...int64) string {
	var tries []string
	for _, toolKey := range toolKeys {
		tries = append(tries, fmt.Sprintf("pg_catalog.pg_try_advisory_xact_lock_shared(%d)", toolKey))
	}
	if d.ExclusiveKey != 0 {
		tries = append(tries, fmt.Sprintf("pg_catalog.pg_try_advisory_xact_lock(%d)", d.ExclusiveKey))
	}
	for _, namespace := range d.managedNamespaces() {
		// Pairs of keys are a space of their own. Schemas whose checksums collide only take turns.
		key := int32(crc32.ChecksumIEEE([]byte(sqltext.Truncate(namespace, nameLimit))) >> 1)
		tries = append(tries, fmt.Sprintf("pg_catalog.pg_try_advisory_xact_lock(%d, %d)", schemaKeys, key))
	}
	return "(" + strings.Join(tries, " AND ") + ")"
}
