ALTER TYPE "Size" ADD VALUE 'M' BEFORE 'L';
ALTER TABLE "Shirt"
    ALTER COLUMN "size" SET DEFAULT 'M',
    ALTER COLUMN "label" TYPE "Size" USING "label"::text::"Size";
