BEGIN;
INSERT INTO t VALUES (1);
COMMIT AND CHAIN;
SET statement_timeout = '1min';
COMMIT;
DO $$ BEGIN COMMIT; PERFORM pg_sleep(60) FROM stop WHERE at = 'running'; END $$;
INSERT INTO t VALUES (2);
SELECT pg_sleep(60) FROM stop WHERE at = 'paused';
INSERT INTO t SELECT NULL FROM stop WHERE at = 'failed';
