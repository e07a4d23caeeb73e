ALTER TABLE "T" DROP CONSTRAINT "T_e_check";
DROP FUNCTION public.k(public."E"[]);
DROP RULE i on public.v;
DROP VIEW public.w;
DROP FUNCTION public.h(public."E");
DROP FUNCTION public.g();
DROP FUNCTION public.f(public."E");
DROP VIEW public.v;
ALTER TYPE "E" RENAME TO "dbmigrate_old_a9f51566bd67";
CREATE TYPE "E" AS ENUM ('A');
ALTER TABLE "T"
    ALTER COLUMN "id" TYPE BIGINT,
    ALTER COLUMN "e" TYPE "E" USING "e"::text::"E",
    ALTER COLUMN "t" TYPE TEXT;
DROP TYPE "public"."dbmigrate_old_a9f51566bd67";
SET LOCAL check_function_bodies = off;
CREATE VIEW public.v AS
 SELECT x.id,
    x.e,
    x.t,
    row_to_json(x.*) AS j
   FROM "T" x;
CREATE OR REPLACE FUNCTION public.f(x "E" DEFAULT 'A'::"E")
 RETURNS SETOF "T"
 LANGUAGE sql
AS $function$SELECT * FROM "T" WHERE e = x$function$;
CREATE OR REPLACE FUNCTION public.g()
 RETURNS TABLE(e "E")
 LANGUAGE sql
AS $function$SELECT e FROM v$function$;
CREATE OR REPLACE FUNCTION public.h(x "E")
 RETURNS bigint
 LANGUAGE sql
AS $function$SELECT count(*) FROM w$function$;
CREATE VIEW public.w AS
 WITH RECURSIVE r AS (
         SELECT v.id
           FROM v
        UNION
         SELECT r_1.id
           FROM r r_1
        )
 SELECT r.id
   FROM r;
CREATE RULE i AS
    ON INSERT TO public.v DO INSTEAD  INSERT INTO "T" (id, e, t)
  VALUES (new.id, new.e, new.t);
CREATE OR REPLACE FUNCTION public.k("E"[])
 RETURNS boolean
 LANGUAGE sql
 IMMUTABLE
AS $function$SELECT true$function$;
ALTER TABLE "T" ADD CONSTRAINT "T_e_check" CHECK (k(ARRAY[e]));
SET LOCAL check_function_bodies = on;
CREATE OR REPLACE FUNCTION public.f(x "E" DEFAULT 'A'::"E")
 RETURNS SETOF "T"
 LANGUAGE sql
AS $function$SELECT * FROM "T" WHERE e = x$function$;
CREATE OR REPLACE FUNCTION public.g()
 RETURNS TABLE(e "E")
 LANGUAGE sql
AS $function$SELECT e FROM v$function$;
CREATE OR REPLACE FUNCTION public.h(x "E")
 RETURNS bigint
 LANGUAGE sql
AS $function$SELECT count(*) FROM w$function$;
CREATE OR REPLACE FUNCTION public.k("E"[])
 RETURNS boolean
 LANGUAGE sql
 IMMUTABLE
AS $function$SELECT true$function$;
