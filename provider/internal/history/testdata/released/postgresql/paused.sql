CREATE TABLE public._prisma_migrations (
    id character varying(36) NOT NULL,
    checksum character varying(64) NOT NULL,
    finished_at timestamp with time zone,
    migration_name character varying(255) NOT NULL,
    logs text,
    rolled_back_at timestamp with time zone,
    started_at timestamp with time zone DEFAULT now() NOT NULL,
    applied_steps_count integer DEFAULT 0 NOT NULL
);
CREATE TABLE public.stop (
    at text
);
CREATE TABLE public.t (
    n integer NOT NULL
);
INSERT INTO public._prisma_migrations VALUES ('b30402f6-bf37-48d1-807d-f0e55b5fb114', 'e767fcbc024f5e3302c5bb86f7ba13d66c2b0649132bbb3acf674f2ab00976b1', '2026-12-29 04:53:06.90548+00', 'm1', NULL, NULL, '2026-12-29 04:53:06.867596+00', 0);
INSERT INTO public._prisma_migrations VALUES ('f0de8b51-16c8-4052-aad5-3b9aea339956', '8a3920ba56e31f4e6f95499ba4d345642842dbbe90e0fecef0aa4b1413600889', NULL, 'm2', 'migration m2 failed at line 1: column "nope" does not exist (SQLSTATE 42703)
  SELECT nope
The script was rolled back, and changed nothing.', '2026-12-29 04:53:07.049024+00', '2026-12-29 04:53:06.917204+00', 0);
INSERT INTO public._prisma_migrations VALUES ('66c32673-6be8-4161-89bc-3b5ea93fc88f', '5a7a5390fb2e808991dabea9196a18b07f8b45a8a16ea62b276e39f7209fb3a3', '2026-12-29 04:53:07.162756+00', 'm2', NULL, NULL, '2026-12-29 04:53:07.152719+00', 1);
INSERT INTO public._prisma_migrations VALUES ('db3c430b-5ead-479f-b345-f5e408dc8d61', '30ffbfdb18d293e0c826eb5856954f33fdde3af0b901a3b8d6bcf4cdf9416e3c', NULL, 'm3', 'dbmigrate has committed the first 7 statements, and nothing from line 7 on.', NULL, '2026-12-29 04:53:07.18316+00', 0);
INSERT INTO public.t VALUES (1);
ALTER TABLE ONLY public._prisma_migrations
    ADD CONSTRAINT _prisma_migrations_pkey PRIMARY KEY (id);
