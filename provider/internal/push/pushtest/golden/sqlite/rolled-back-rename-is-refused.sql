-- refused: permanent: renames: the schema has T.text again, but its values are in T.body, where the rename put them
-- To move them back, turn the entry around: renames: {"T.body": "T.text"}
-- To start T.text empty, remove the entry.
ALTER TABLE "T" RENAME COLUMN "body" TO "text";
