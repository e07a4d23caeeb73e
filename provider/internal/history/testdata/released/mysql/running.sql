CREATE TABLE `_prisma_migrations` (
  `id` varchar(36) NOT NULL,
  `checksum` varchar(64) NOT NULL,
  `finished_at` datetime(3) DEFAULT NULL,
  `migration_name` varchar(255) NOT NULL,
  `logs` text DEFAULT NULL,
  `rolled_back_at` datetime(3) DEFAULT NULL,
  `started_at` datetime(3) NOT NULL DEFAULT current_timestamp(3),
  `applied_steps_count` int(10) unsigned NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_unicode_ci;
INSERT INTO `_prisma_migrations` VALUES ('66c32673-6be8-4161-89bc-3b5ea93fc88f','5a7a5390fb2e808991dabea9196a18b07f8b45a8a16ea62b276e39f7209fb3a3','2026-12-29 04:53:21.897','m2',NULL,NULL,'2026-12-29 04:53:21.892',1);
INSERT INTO `_prisma_migrations` VALUES ('b30402f6-bf37-48d1-807d-f0e55b5fb114','e767fcbc024f5e3302c5bb86f7ba13d66c2b0649132bbb3acf674f2ab00976b1','2026-12-29 04:53:21.817','m1',NULL,NULL,'2026-12-29 04:53:21.817',0);
INSERT INTO `_prisma_migrations` VALUES ('db3c430b-5ead-479f-b345-f5e408dc8d61','4096bc51557dd7c0fb5b2260863e01fc2d281ed8a17b002c3b46a24f83dae171',NULL,'m3','The statement at line 3 runs outside a transaction. It may have finished, failed halfway, or still be running:\n  CREATE TABLE u AS SELECT SLEEP(60) AS slept FROM stop WHERE at = \'running\'\nThe statements before line 3 were committed, and the later ones were not.',NULL,'2026-12-29 04:53:21.904',0);
INSERT INTO `_prisma_migrations` VALUES ('f0de8b51-16c8-4052-aad5-3b9aea339956','8a3920ba56e31f4e6f95499ba4d345642842dbbe90e0fecef0aa4b1413600889',NULL,'m2','migration m2 failed at line 1: Unknown column \'nope\' in \'SELECT\' (error 1054)\n  SELECT nope\nThe script was rolled back, and changed nothing.','2026-12-29 04:53:21.856','2026-12-29 04:53:21.823',0);
CREATE TABLE `stop` (
  `at` text DEFAULT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
CREATE TABLE `t` (
  `n` int(11) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_general_ci;
INSERT INTO `t` VALUES (1);
