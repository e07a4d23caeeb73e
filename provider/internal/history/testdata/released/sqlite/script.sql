PRAGMA foreign_keys = OFF;
BEGIN;
PRAGMA foreign_keys = ON;
INSERT INTO t VALUES (1);
COMMIT;
VACUUM;
INSERT INTO t VALUES (2);
WITH RECURSIVE endless AS (SELECT at FROM stop WHERE at = 'paused' UNION ALL SELECT at FROM endless) SELECT count(*) FROM endless;
INSERT INTO t SELECT NULL FROM stop WHERE at = 'failed';
