-- refused: forbidden: this push would lose data, so nothing was changed
--   cast column Item.code from TEXT to INTEGER   1 value would change
-- To accept the loss:     acceptDataLossFor: ["Item.code:cast"]   (acceptDataLoss: true accepts any)
PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "Item" RENAME TO "dbmigrate_old_Item";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "Item" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "code" INTEGER NOT NULL
);
UPDATE sqlite_sequence SET name = 'Item' WHERE name = 'dbmigrate_old_Item';
INSERT OR ABORT INTO "Item" ("id", "code") SELECT "id", CASE WHEN typeof(CAST("code" AS NUMERIC)) = 'real' THEN CAST(round("code") AS INTEGER) ELSE CAST("code" AS NUMERIC) END FROM "dbmigrate_old_Item";
DROP TABLE "dbmigrate_old_Item";
PRAGMA foreign_keys = ON;
-- warning: approved data loss: cast column Item.code from TEXT to INTEGER (1 value would change)
