-- refused: forbidden: this push would lose data, so nothing was changed
--   remake column T.c (no cast from UUID to INTEGER)   2 values
-- To accept the loss:     acceptDataLossFor: ["T.c"]   (acceptDataLoss: true accepts any)
CREATE SEQUENCE "T_c_seq" AS INTEGER;
ALTER SEQUENCE "T_c_seq" OWNED BY "T"."c";
CREATE SEQUENCE "T_d_seq1" AS BIGINT;
ALTER SEQUENCE "T_d_seq1" OWNED BY "T"."d";
ALTER TABLE "T"
    ALTER COLUMN "a" DROP DEFAULT,
    ALTER COLUMN "b" SET DEFAULT 7,
    ALTER COLUMN "c" TYPE INTEGER USING nextval('"T_c_seq"'),
    ALTER COLUMN "c" SET DEFAULT nextval('"T_c_seq"'),
    ALTER COLUMN "d" TYPE BIGINT,
    ALTER COLUMN "d" SET DEFAULT nextval('"T_d_seq1"');
DROP SEQUENCE "T_a_seq";
SELECT setval('"T_c_seq"', max("c")) FROM "T" HAVING max("c") >= (SELECT last_value FROM "T_c_seq");
SELECT setval('"T_d_seq1"', max("d")) FROM "T" HAVING max("d") >= (SELECT last_value FROM "T_d_seq1");
-- warning: approved data loss: remake column T.c (no cast from UUID to INTEGER) (2 values)
