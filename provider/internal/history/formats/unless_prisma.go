package formats

import (
	"context"
	"slices"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/catalog"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/history"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/session"
)

// unlessPrisma is the format of a folder that has Prisma's layout, and also another tool's signs. Version 1 deployed every such
// folder as Prisma's, so it stays Prisma's wherever the database has that history of it. It is its own ledger.
type unlessPrisma struct {
	history.Format
	history.Ledger
	folder   *history.Folder
	settings Settings
}

func (u *unlessPrisma) NewLedger(folder *history.Folder) history.Ledger {
	u.folder, u.Ledger = folder, u.Format.NewLedger(folder)
	return u
}

// Open decides anew in each attempt, and always comes to the same answer, since neither format writes the other's table.
func (u *unlessPrisma) Open(ctx context.Context, db session.Session, database history.Database) (history.Table, error) {
	deployed, err := u.hasPrismaHistory(ctx, db, database)
	if err != nil {
		return history.Table{}, err
	}
	if !deployed {
		// A folder of Drizzle 1.0 has the same migrations under either reading.
		if !slices.Equal(u.folder.Rivals, []string{drizzleName}) {
			return history.Table{}, ambiguous(append([]string{prismaName}, u.folder.Rivals...))
		}
		u.Format = newDrizzle(u.folder, u.settings)
		u.Ledger = u.Format.NewLedger(u.folder)
	}
	return u.Ledger.Open(ctx, db, database)
}

func (u *unlessPrisma) hasPrismaHistory(ctx context.Context, db session.Session, database history.Database) (bool, error) {
	prisma := table{Database: database, name: catalog.Name{Namespace: database.Schema, Name: prismaTable}}
	if columns, err := prisma.columns(ctx, db); len(columns) == 0 {
		return false, err
	}
	results, err := db.Query(ctx, "SELECT "+prisma.text("migration_name")+" FROM "+prisma.qualified()+" ORDER BY id")
	// A team that has moved from Prisma to Drizzle may still have the table, with the rows of another folder.
	return err == nil && slices.ContainsFunc(results[0].Values(), func(name string) bool { return u.folder.Index(name) >= 0 }), err
}
