-- refused: permanent: what the database holds makes this push impossible, so it was not applied
--   remove USER from enum Role of column User.role   still used by 1 row
-- Update those rows first, or leave the enum value in place with keepRemoved: true
-- If it is only renamed:  @map("USER") on MEMBER in the schema, so that the database keeps its name
-- If it is now "MEMBER":  renames: {"Role.USER": "Role.MEMBER"}
PRAGMA foreign_keys = OFF;
PRAGMA legacy_alter_table = ON;
ALTER TABLE "User" RENAME TO "dbmigrate_old_User";
PRAGMA legacy_alter_table = OFF;
CREATE TABLE "User" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "role" TEXT NOT NULL
);
UPDATE sqlite_sequence SET name = 'User' WHERE name = 'dbmigrate_old_User';
INSERT OR ABORT INTO "User" ("id", "role") SELECT "id", CASE "role" COLLATE BINARY WHEN 'USER' THEN 'MEMBER' ELSE "role" END FROM "dbmigrate_old_User";
DROP TABLE "dbmigrate_old_User";
PRAGMA foreign_keys = ON;
