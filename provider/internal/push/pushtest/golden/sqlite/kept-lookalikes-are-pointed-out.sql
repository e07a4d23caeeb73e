ALTER TABLE "T" ADD COLUMN "text" TEXT;
ALTER TABLE "T" ADD COLUMN "size" INTEGER;
CREATE TABLE "Customer" (
    "id" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "name" TEXT NOT NULL
);
-- warning: T.text starts empty, and keepRemoved leaves T.body beside it. If that has its values, they are hidden: use renames: {"T.body": "T.text"}
-- warning: Customer starts empty, and keepRemoved leaves Client beside it. If that has its values, they are hidden: use renames: {"Client": "Customer"}
-- warning: keepRemoved leaves in place:
--   column T.body
--   table Client
