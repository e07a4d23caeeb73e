ALTER TABLE "Bike" DROP CONSTRAINT "Bike_fork_check";
ALTER TABLE "Bike" DROP CONSTRAINT "Bike_frame_check";
DROP VIEW public.steel_bikes;
DROP INDEX public.steel;
CREATE TYPE "Frame" AS ENUM ('steel', 'alloy');
ALTER TABLE "Bike"
    ALTER COLUMN "frame" TYPE "Frame" USING "frame"::text::"Frame",
    ALTER COLUMN "fork" TYPE "Frame" USING "fork"::text::"Frame";
CREATE INDEX steel ON public."Bike" USING btree (id) WHERE ((frame = 'steel') AND (fork <> 'steel'));
CREATE VIEW public.steel_bikes AS
 SELECT b.id
   FROM "Bike" b
  WHERE (b.frame = 'steel');
ALTER TABLE "Bike" ADD CONSTRAINT "Bike_frame_check" CHECK ((frame IN ('steel', 'alloy')));
ALTER TABLE "Bike" ADD CONSTRAINT "Bike_fork_check" CHECK ((fork IN ('steel', 'alloy')));
