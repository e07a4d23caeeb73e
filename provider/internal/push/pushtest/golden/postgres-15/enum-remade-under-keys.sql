DROP INDEX public.m_k_idx;
DROP MATERIALIZED VIEW public.m;
ALTER TABLE "C" DROP CONSTRAINT "C_id_excl";
ALTER TABLE "C" DROP COLUMN g;
ALTER TABLE "C" DROP CONSTRAINT "C_k_fkey";
ALTER TYPE "K" RENAME TO "dbmigrate_old_86be9a55762d";
CREATE TYPE "K" AS ENUM ('A', 'C');
ALTER TABLE "P" ALTER COLUMN "k" TYPE "K" USING "k"::text::"K";
ALTER TABLE "C"
    ALTER COLUMN "k" DROP DEFAULT,
    ALTER COLUMN "k" TYPE "K" USING "k"::text::"K",
    ALTER COLUMN "k" SET DEFAULT 'A',
    ALTER COLUMN "ks" DROP DEFAULT,
    ALTER COLUMN "ks" TYPE "K"[] USING "ks"::text[]::"K"[],
    ALTER COLUMN "ks" SET DEFAULT ARRAY['A', 'C']::"K"[];
DROP TYPE "public"."dbmigrate_old_86be9a55762d";
ALTER TABLE "C" ADD COLUMN g boolean GENERATED ALWAYS AS ((k = 'A'::"K")) STORED;
ALTER TABLE "C" ADD CONSTRAINT "C_k_fkey" FOREIGN KEY ("k") REFERENCES "P"("k") ON DELETE RESTRICT ON UPDATE CASCADE;
ALTER TABLE "C" ADD CONSTRAINT "C_id_excl" EXCLUDE USING btree (id WITH =) WHERE ((k = 'C'::"K"));
CREATE MATERIALIZED VIEW public.m AS
 SELECT "C".k,
    "C".ks
   FROM "C" WITH NO DATA;
CREATE INDEX m_k_idx ON public.m USING btree (k);
REFRESH MATERIALIZED VIEW public.m;
-- warning: refreshing materialized view m blocks reads and writes of the changed tables meanwhile
