-- +goose NO TRANSACTION
-- +goose Up
CREATE INDEX CONCURRENTLY posts_by_author ON "Post" (author);

-- +goose Down
DROP INDEX posts_by_author;
