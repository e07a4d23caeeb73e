ALTER TABLE "T" RENAME COLUMN "name" TO "full";
-- warning: the view column names.name follows its table's, and loses that name
