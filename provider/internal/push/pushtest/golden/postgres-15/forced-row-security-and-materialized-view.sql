DROP POLICY p on public."T";
DROP MATERIALIZED VIEW public.m;
ALTER TABLE "T" ALTER COLUMN "id" TYPE BIGINT;
CREATE MATERIALIZED VIEW public.m AS
 SELECT "T".id
   FROM "T" WITH NO DATA;
CREATE POLICY p on public."T" AS PERMISSIVE FOR ALL TO PUBLIC USING ((id = 1));
REFRESH MATERIALIZED VIEW public.m;
-- warning: refreshing materialized view m blocks reads and writes of the changed tables meanwhile
