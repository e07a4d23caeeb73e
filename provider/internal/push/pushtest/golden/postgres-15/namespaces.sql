-- refused: permanent: acceptDataLossFor: "T.note" is ambiguous: it could mean a.T.note or b.T.note
-- Write the name with its schema in front.
CREATE SCHEMA IF NOT EXISTS "c";
ALTER TABLE "b"."T" SET SCHEMA "c";
ALTER TABLE "a"."T" DROP COLUMN "note";
-- warning: approved data loss: drop column a.T.note (1 value)
