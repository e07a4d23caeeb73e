DROP INDEX "Post_state_idx";
DROP INDEX "undeclared";
CREATE INDEX "Post_state_idx" ON "Post"("state") WHERE (state in ('a', 'c'));
CREATE UNIQUE INDEX "Post_state_key" ON "Post"("state") WHERE (NOT live);
