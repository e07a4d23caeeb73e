PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Note" RENAME TO "dbmigrate_old_Note";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Note" (
    "slug" TEXT NOT NULL PRIMARY KEY,
    "data" JSONB NOT NULL DEFAULT '{}',
    "at" DATETIME NOT NULL DEFAULT CURRENT_TIMESTAMP
);
INSERT OR ABORT INTO "Note" ("slug", "rowid") SELECT "slug", rowid FROM "dbmigrate_old_Note";
DROP TABLE "dbmigrate_old_Note";
PRAGMA foreign_keys = ON;
-- warning: approved data loss: drop column Note.id (1 value)
