ALTER TABLE "Note" ALTER COLUMN "body" DROP NOT NULL;
-- warning: keepRemoved leaves in place:
--   column Note.body
--   table Old
