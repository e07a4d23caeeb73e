CREATE TABLE stop (at text);
CREATE TABLE IF NOT EXISTS "_prisma_migrations" (
  "id" TEXT PRIMARY KEY NOT NULL, "checksum" TEXT NOT NULL, "finished_at" DATETIME, "migration_name" TEXT NOT NULL, "logs" TEXT, "rolled_back_at" DATETIME,
  "started_at" DATETIME NOT NULL DEFAULT current_timestamp, "applied_steps_count" INTEGER UNSIGNED NOT NULL DEFAULT 0);
INSERT INTO _prisma_migrations VALUES('b30402f6-bf37-48d1-807d-f0e55b5fb114','e767fcbc024f5e3302c5bb86f7ba13d66c2b0649132bbb3acf674f2ab00976b1',1798520008211,'m1',NULL,NULL,1798520008211,0);
INSERT INTO _prisma_migrations VALUES('f0de8b51-16c8-4052-aad5-3b9aea339956','8a3920ba56e31f4e6f95499ba4d345642842dbbe90e0fecef0aa4b1413600889',NULL,'m2',replace('migration m2 failed at line 1: no such column: nope\n  SELECT nope\nThe script was rolled back, and changed nothing.','\n',char(10)),1798520008249,1798520008214,0);
INSERT INTO _prisma_migrations VALUES('66c32673-6be8-4161-89bc-3b5ea93fc88f','5a7a5390fb2e808991dabea9196a18b07f8b45a8a16ea62b276e39f7209fb3a3',1798520008282,'m2',NULL,NULL,1798520008282,1);
INSERT INTO _prisma_migrations VALUES('db3c430b-5ead-479f-b345-f5e408dc8d61','20a84a8a8f8f13d7254129ae9fd4e037019eeda9c387b8b0496ded7d76ac3488',NULL,'m3','dbmigrate has committed the first 5 statements, and nothing from line 7 on.',NULL,1798520008286,0);
CREATE TABLE t (n int NOT NULL);
INSERT INTO t VALUES(1);
