ALTER TABLE tool DROP CONSTRAINT tool_code_fkey;
ALTER TABLE "City" DROP CONSTRAINT "City_countryId_fkey";
DROP INDEX "Country_code_key";
ALTER TABLE "Country" DROP CONSTRAINT "Country_pkey";
ALTER TABLE "Country" ADD CONSTRAINT "Country_pkey" PRIMARY KEY ("code");
CREATE UNIQUE INDEX "Country_id_key" ON "Country"("id");
ALTER TABLE "City" ADD CONSTRAINT "City_countryId_fkey" FOREIGN KEY ("countryId") REFERENCES "Country"("id") ON DELETE RESTRICT ON UPDATE CASCADE DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE tool ADD CONSTRAINT tool_code_fkey FOREIGN KEY (code) REFERENCES "Country"(code);
