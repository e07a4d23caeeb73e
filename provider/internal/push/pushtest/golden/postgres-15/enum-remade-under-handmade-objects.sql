DROP VIEW public.states;
DROP FUNCTION public.is_open(public."Stage");
DROP POLICY visible on public."Ticket";
DROP INDEX public.one_open;
ALTER TYPE "Stage" RENAME TO "dbmigrate_old_de838855e4a6";
CREATE TYPE "Stage" AS ENUM ('OPEN', 'CLOSED', 'NEW');
ALTER TABLE "Ticket"
    ALTER COLUMN "stage" DROP DEFAULT,
    ALTER COLUMN "stage" TYPE "Stage" USING "stage"::text::"Stage",
    ALTER COLUMN "stage" SET DEFAULT 'NEW',
    ALTER COLUMN "history" DROP DEFAULT,
    ALTER COLUMN "history" TYPE "Stage"[] USING "history"::text[]::"Stage"[],
    ALTER COLUMN "history" SET DEFAULT ARRAY['OPEN']::"Stage"[];
DROP TYPE "public"."dbmigrate_old_de838855e4a6";
SET LOCAL check_function_bodies = off;
COMMENT ON TYPE public."Stage" IS 'kept';
CREATE UNIQUE INDEX one_open ON public."Ticket" USING btree (id) WHERE (stage = 'OPEN'::"Stage");
CREATE POLICY visible on public."Ticket" AS PERMISSIVE FOR SELECT TO reader USING ((stage <> 'CLOSED'::"Stage"));
CREATE OR REPLACE FUNCTION public.is_open(s "Stage")
 RETURNS boolean
 LANGUAGE sql
 IMMUTABLE
AS $function$ SELECT s = 'OPEN' $function$;
REVOKE ALL ON ROUTINE public.is_open(public."Stage") FROM PUBLIC, app;
GRANT EXECUTE ON ROUTINE public.is_open(public."Stage") TO app;
CREATE VIEW public.states AS
 SELECT "Ticket".id,
    is_open("Ticket".stage) AS open,
    "Ticket".stage
   FROM "Ticket";
SET LOCAL check_function_bodies = on;
CREATE OR REPLACE FUNCTION public.is_open(s "Stage")
 RETURNS boolean
 LANGUAGE sql
 IMMUTABLE
AS $function$ SELECT s = 'OPEN' $function$;
