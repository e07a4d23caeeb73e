-- refused: forbidden: this push would lose data, so nothing was changed
--   drop column Secret.body   1 value
-- To leave it in place:   keepRemoved: true
-- To accept the loss:     acceptDataLossFor: ["Secret.body"]   (acceptDataLoss: true accepts any)
ALTER TABLE "Secret" NO FORCE ROW LEVEL SECURITY;
ALTER TABLE "Secret" DROP COLUMN "body";
CREATE SEQUENCE "Secret_id_seq" AS INTEGER;
ALTER SEQUENCE "Secret_id_seq" OWNED BY "Secret"."id";
ALTER TABLE "Secret"
    ALTER COLUMN "id" SET DEFAULT nextval('"Secret_id_seq"'),
    ALTER COLUMN "code" TYPE INTEGER USING "code"::INTEGER;
SELECT setval('"Secret_id_seq"', max("id")) FROM "Secret" HAVING max("id") >= (SELECT last_value FROM "Secret_id_seq");
ALTER TABLE "Secret" FORCE ROW LEVEL SECURITY;
-- warning: approved data loss: drop column Secret.body (1 value)
