DROP VIEW public.ranks;
DROP CAST (public."Mood" AS integer);
DROP FUNCTION public.rank_of(public."Mood");
DROP CAST (character varying AS public."Mood");
ALTER TYPE "Mood" RENAME TO "dbmigrate_old_780fe43f6e8b";
CREATE TYPE "Mood" AS ENUM ('GOOD');
ALTER TABLE "Day" ALTER COLUMN "mood" TYPE "Mood" USING "mood"::text::"Mood";
DROP TYPE "public"."dbmigrate_old_780fe43f6e8b";
SET LOCAL check_function_bodies = off;
CREATE CAST (character varying AS public."Mood") WITH INOUT AS IMPLICIT;
CREATE OR REPLACE FUNCTION public.rank_of("Mood")
 RETURNS integer
 LANGUAGE sql
AS $function$SELECT 4$function$;
CREATE CAST (public."Mood" AS integer) WITH FUNCTION rank_of("Mood") AS ASSIGNMENT;
CREATE VIEW public.ranks AS
 SELECT ("Day".mood)::integer AS mood
   FROM "Day";
SET LOCAL check_function_bodies = on;
CREATE OR REPLACE FUNCTION public.rank_of("Mood")
 RETURNS integer
 LANGUAGE sql
AS $function$SELECT 4$function$;
