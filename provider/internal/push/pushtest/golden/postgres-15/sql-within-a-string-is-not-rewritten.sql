DROP VIEW public.opened;
CREATE TYPE "State" AS ENUM ('OPEN');
ALTER TABLE "T" ALTER COLUMN "state" TYPE "State" USING "state"::text::"State";
CREATE VIEW public.opened AS
 SELECT 'state = ''OPEN''::text'::text AS label
   FROM "T"
  WHERE ("T".state = 'OPEN');
COMMENT ON VIEW public.opened IS 'Was: state = ''OPEN''::text';
