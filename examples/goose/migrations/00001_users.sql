-- +goose Up
CREATE TABLE "User" (id serial PRIMARY KEY, email text NOT NULL UNIQUE);
CREATE TABLE "Post" (id serial PRIMARY KEY, title text NOT NULL, author int NOT NULL REFERENCES "User");

-- +goose Down
DROP TABLE "Post", "User";
