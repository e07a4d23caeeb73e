PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Note" RENAME TO "dbmigrate_old_Note";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Note" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "body" TEXT NOT NULL
);
UPDATE sqlite_sequence SET name = 'Note' WHERE name = 'dbmigrate_old_Note';
INSERT OR ABORT INTO "Note" ("id", "body") SELECT "id", "body" FROM "dbmigrate_old_Note";
DROP TABLE "dbmigrate_old_Note";
PRAGMA foreign_keys = ON;
-- warning: This database has a migration history, in which a push is not recorded. A later migration that makes the same change will fail. To deploy the migrations instead, give migrationsPath.
