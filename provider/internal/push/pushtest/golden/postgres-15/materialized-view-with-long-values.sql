DROP VIEW public.v;
DROP MATERIALIZED VIEW public.m;
ALTER TABLE "T" ALTER COLUMN "id" TYPE BIGINT;
CREATE MATERIALIZED VIEW public.m AS
 SELECT "T".id,
    "T".note
   FROM "T" WITH NO DATA;
CREATE VIEW public.v AS
 SELECT m.id,
    m.note
   FROM m;
REFRESH MATERIALIZED VIEW public.m;
-- warning: refreshing materialized view m blocks reads and writes of the changed tables meanwhile
