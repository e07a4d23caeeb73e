DROP VIEW public.a_days;
ALTER TYPE "Kind" RENAME TO "dbmigrate_old_f5387f9bb6ed";
ALTER TABLE "Day" ALTER COLUMN "kind" TYPE TEXT USING "kind"::text;
CREATE TABLE "Kind" (
    "id" INTEGER NOT NULL,
    CONSTRAINT "Kind_pkey" PRIMARY KEY ("id")
);
DROP TYPE "public"."dbmigrate_old_f5387f9bb6ed";
CREATE VIEW public.a_days AS
 SELECT "Day".id,
    "Day".kind
   FROM "Day"
  WHERE ("Day".kind = 'A');
