-- refused: forbidden: this push would lose data, so nothing was changed
--   remake column Quiz.scores (no cast from INTEGER[] to INTEGER)   index first_score, constraint few on table "Quiz"
-- To accept the loss:     acceptDataLossFor: ["Quiz.scores"]   (acceptDataLoss: true accepts any)
ALTER TABLE "Quiz" DROP CONSTRAINT either;
ALTER TABLE "Quiz" DROP CONSTRAINT few;
DROP INDEX public.unscored;
DROP INDEX public.first_score;
ALTER TABLE "Quiz" ALTER COLUMN "scores" TYPE INTEGER USING NULL;
CREATE INDEX unscored ON public."Quiz" USING btree (id) WHERE (scores IS NULL);
ALTER TABLE "Quiz" ADD CONSTRAINT either CHECK (((scores IS NOT NULL) OR (id > 0)));
-- warning: approved data loss: remake column Quiz.scores (no cast from INTEGER[] to INTEGER) (index first_score, constraint few on table "Quiz")
