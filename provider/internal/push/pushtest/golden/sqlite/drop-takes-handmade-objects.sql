-- refused: forbidden: this push would lose data, so nothing was changed
--   drop column Note.body   index by_length, CHECK (body <> id)
-- To leave it in place:   keepRemoved: true
-- To accept the loss:     acceptDataLossFor: ["Note.body"]   (acceptDataLoss: true accepts any)
PRAGMA foreign_keys = OFF;
DROP INDEX "by_length";
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Note" RENAME TO "dbmigrate_old_Note";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Note" (
    "id" INTEGER PRIMARY KEY NOT NULL
);
INSERT OR ABORT INTO "Note" ("id") SELECT "id" FROM "dbmigrate_old_Note";
DROP TABLE "dbmigrate_old_Note";
PRAGMA foreign_keys = ON;
-- warning: approved data loss: drop column Note.body (index by_length, CHECK (body <> id))
