ALTER TABLE "Log" DROP CONSTRAINT "Log_level_check";
DROP INDEX public.low_only;
DROP VIEW public.first_days;
ALTER TYPE "Level" RENAME TO "dbmigrate_old_1709305c9fa9";
CREATE TYPE "Level" AS ENUM ('low');
ALTER TABLE "Log"
    ALTER COLUMN "id" TYPE BIGINT,
    ALTER COLUMN "level" DROP DEFAULT,
    ALTER COLUMN "level" TYPE "Level" USING "level"::text::"Level";
ALTER TABLE "Log" ADD COLUMN "note" TEXT;
DROP TYPE "public"."dbmigrate_old_1709305c9fa9";
CREATE INDEX "Log_level_idx" ON "Log"("level");
CREATE VIEW public.first_days AS
 SELECT log_1.id
   FROM log_1;
CREATE INDEX low_only ON public."Log" USING btree (id) WHERE (level = 'low'::"Level");
ALTER TABLE "Log" ADD CONSTRAINT "Log_level_check" CHECK ((level = 'low'::"Level"));
