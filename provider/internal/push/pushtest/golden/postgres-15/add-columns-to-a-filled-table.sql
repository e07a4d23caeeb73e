ALTER TABLE "Note"
    ADD COLUMN "body" TEXT,
    ADD COLUMN "title" TEXT NOT NULL DEFAULT E'it''s; a \\ title',
    ADD COLUMN "stars" INTEGER NOT NULL DEFAULT -1;
