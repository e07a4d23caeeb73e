DROP VIEW public.areas;
DROP INDEX public.by_area;
ALTER TABLE "Box" DROP COLUMN area;
ALTER TABLE "Box" ALTER COLUMN "width" TYPE BIGINT;
ALTER TABLE "Box" ADD COLUMN area bigint GENERATED ALWAYS AS ((width * width)) STORED;
CREATE INDEX "Box_words_idx" ON "Box" USING GIN ("words");
CREATE INDEX by_area ON public."Box" USING btree (area);
CREATE VIEW public.areas AS
 SELECT "Box".area
   FROM "Box";
