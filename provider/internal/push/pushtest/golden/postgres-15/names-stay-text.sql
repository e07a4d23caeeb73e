CREATE TYPE "public"."interval" AS ENUM ('a''; DROP TABLE x; --', E'\\ 日本 "');
CREATE TABLE "public"."pg_class" (
    "i""d';" SERIAL NOT NULL,
    "тек.ст%s" TEXT NOT NULL DEFAULT E'''); DROP TABLE x; -- \\'' %s $1 :name',
    "kind" "public"."interval" NOT NULL DEFAULT E'\\ 日本 "',
    "list" TEXT[] DEFAULT ARRAY['a,b', E'\\', '''']::TEXT[],
    CONSTRAINT "pg_class_pkey" PRIMARY KEY ("i""d';")
);
CREATE TABLE "表表表表表表表表表表表表表表表表表表表表表" (
    "識別子識別子識別子識別子識別子識別子識別子" SERIAL NOT NULL,
    CONSTRAINT "表表表表表表表表表表表表表表表表表表表_pkey" PRIMARY KEY ("識別子識別子識別子識別子識別子識別子識別子")
);
CREATE INDEX "pg_class_тек.ст%s_kind_idx" ON "public"."pg_class"("тек.ст%s", "kind");
