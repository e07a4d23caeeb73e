CREATE EXTENSION pg_trgm;
CREATE EXTENSION btree_gist;
CREATE EXTENSION bloom;
CREATE EXTENSION intarray;
CREATE SCHEMA side;
CREATE TABLE idx (id int, a int NOT NULL, b int NOT NULL, c text, d varchar(9), e jsonb, f int[], g tsvector, h inet, i point,
  j int4range, k timestamp, l uuid, m char(3), n cidr, o text COLLATE "C", p int, q int, r int,
  CONSTRAINT "idx key" PRIMARY KEY (id) WITH (fillfactor = 70) DEFERRABLE);
CREATE INDEX i_desc ON idx (a DESC, b);
CREATE INDEX i_nulls ON idx (a NULLS FIRST, c DESC NULLS LAST);
CREATE INDEX i_include ON idx (b) INCLUDE (c, d);
CREATE UNIQUE INDEX u_include ON idx (p DESC) INCLUDE (q);
CREATE INDEX i_pattern ON idx (c text_pattern_ops);
CREATE INDEX i_plain ON idx (c);
CREATE INDEX i_plain_twin ON idx (c);
CREATE UNIQUE INDEX u_pattern ON idx (d varchar_pattern_ops);
CREATE INDEX i_bp ON idx (m bpchar_pattern_ops DESC);
CREATE INDEX i_collate ON idx (c COLLATE "C", a);
CREATE INDEX i_expr ON idx (lower(c));
CREATE UNIQUE INDEX u_expr ON idx (a, lower(c));
CREATE INDEX i_partial ON idx (k) WHERE a > 0;
CREATE UNIQUE INDEX u_partial ON idx (l) WHERE c IS NOT NULL AND d <> 'x''y';
CREATE UNIQUE INDEX u_nnd ON idx (k) NULLS NOT DISTINCT;
CREATE INDEX i_fill ON idx (l) WITH (fillfactor = 50, deduplicate_items = off);
CREATE INDEX i_hash ON idx USING hash (c);
CREATE INDEX i_hash_pattern ON idx USING hash (d varchar_pattern_ops);
CREATE INDEX i_gin ON idx USING gin (e);
CREATE INDEX i_gin_path ON idx USING gin (e jsonb_path_ops);
CREATE INDEX i_gin_arr ON idx USING gin (f);
CREATE INDEX i_gin_int ON idx USING gin (f gin__int_ops) WITH (fastupdate = off);
CREATE INDEX i_gin_ts ON idx USING gin (g);
CREATE INDEX i_trgm ON idx USING gin (c gin_trgm_ops, e);
CREATE INDEX i_gist ON idx USING gist (i);
CREATE INDEX i_gist_inet ON idx USING gist (h inet_ops);
CREATE INDEX i_gist_trgm ON idx USING gist (c gist_trgm_ops(siglen = 32));
CREATE INDEX i_gist_inc ON idx USING gist (j) INCLUDE (i);
CREATE INDEX i_spgist ON idx USING spgist (c);
CREATE INDEX i_spgist_kd ON idx USING spgist (i kd_point_ops);
CREATE INDEX i_spgist_vc ON idx USING spgist (d);
CREATE INDEX i_brin ON idx USING brin (k) WITH (pages_per_range = 16);
CREATE INDEX i_brin_bloom ON idx USING brin (a int4_bloom_ops(n_distinct_per_range = 100), b int4_minmax_multi_ops);
CREATE INDEX i_brin_vc ON idx USING brin (d text_bloom_ops);
CREATE INDEX i_bloom ON idx USING bloom (a, b);
ALTER TABLE idx ADD CONSTRAINT x_room EXCLUDE USING gist (a WITH =, j WITH &&),
  ADD CONSTRAINT u_defer UNIQUE (a, b) DEFERRABLE INITIALLY DEFERRED, ADD CONSTRAINT u_twin1 UNIQUE (r),
  ADD CONSTRAINT u_twin2 UNIQUE (r), ADD CONSTRAINT u_con_include UNIQUE (b, a) INCLUDE (c), ADD CONSTRAINT u_as_pk UNIQUE (id),
  ADD CHECK (a >= 0) NOT VALID;
CREATE UNIQUE INDEX u_ab_twin ON idx (a, b);
CREATE UNIQUE INDEX u_ab_desc ON idx (a DESC, b);
CREATE UNIQUE INDEX u_r_desc ON idx (r DESC);
CREATE INDEX i_r ON idx (r);
CREATE INDEX i_id ON idx (id);
ALTER TABLE idx CLUSTER ON i_plain;
CREATE TABLE pk_include_nn (id int, site int NOT NULL, PRIMARY KEY (id) INCLUDE (site));
CREATE TABLE pk_order (a int, b int, PRIMARY KEY (b, a));
CREATE TABLE pk_unsupported (a interval PRIMARY KEY, b int UNIQUE);
CREATE TABLE pk_unsupported2 (a int4range, b int, c int NOT NULL UNIQUE, PRIMARY KEY (a, b));
CREATE TABLE pk_array (a int[] PRIMARY KEY);
CREATE TABLE no_key (a int, b text UNIQUE);
CREATE INDEX no_key_a ON no_key (a);
CREATE TABLE no_columns ();
CREATE UNLOGGED TABLE unlogged (id int PRIMARY KEY, t text COMPRESSION pglz) WITH (fillfactor = 60, autovacuum_enabled = false);
ALTER TABLE unlogged ALTER t SET STORAGE EXTERNAL, ALTER t SET STATISTICS 500, ALTER t SET (n_distinct = 5), REPLICA IDENTITY FULL;
COMMENT ON TABLE unlogged IS 'c';
COMMENT ON COLUMN unlogged.t IS 'd';
CREATE TYPE shape AS (id int, name text);
CREATE TABLE fixed_typed OF shape (PRIMARY KEY (id));
CREATE TABLE parent (id int PRIMARY KEY, a int DEFAULT 1, s serial);
CREATE TABLE fixed_parent (z int);
CREATE TABLE child (b text) INHERITS (parent, fixed_parent);
CREATE TABLE keyed_child (PRIMARY KEY (id)) INHERITS (parent);
CREATE INDEX ON child (b);
CREATE TABLE parted (id int, at date, v int, PRIMARY KEY (id, at)) PARTITION BY RANGE (at);
CREATE INDEX ON parted (v);
CREATE TABLE parted_1 PARTITION OF parted FOR VALUES FROM ('2020-01-01') TO ('2021-01-01') PARTITION BY HASH (id);
CREATE TABLE parted_1a PARTITION OF parted_1 FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE parted_d PARTITION OF parted DEFAULT;
CREATE TABLE parted_empty (id int PRIMARY KEY) PARTITION BY LIST (id);
CREATE INDEX parted_only ON ONLY parted (at);
CREATE TABLE target (id int PRIMARY KEY, code text UNIQUE, a int, b int, big bigint UNIQUE, UNIQUE (a, b), v varchar(5) UNIQUE,
  inc int, iv interval UNIQUE, UNIQUE (inc) INCLUDE (a));
CREATE TABLE side.target (id int PRIMARY KEY);
CREATE TABLE links (id int PRIMARY KEY, a int REFERENCES target ON DELETE CASCADE DEFERRABLE,
  b int NOT NULL REFERENCES target ON DELETE SET NULL,
  c int DEFAULT 1 REFERENCES target ON DELETE SET DEFAULT ON UPDATE SET DEFAULT,
  d text REFERENCES target (code), e int, f int, FOREIGN KEY (f, e) REFERENCES target (b, a) MATCH FULL,
  FOREIGN KEY (e, f) REFERENCES target (a, b) ON DELETE SET NULL (f), g bigint REFERENCES target (big), h text REFERENCES target (v),
  i int REFERENCES side.target, j int REFERENCES links,
  k int, l date, FOREIGN KEY (k, l) REFERENCES parted, m int, o interval REFERENCES target (iv), p text REFERENCES no_key (b),
  r int UNIQUE REFERENCES target, s int, t date, FOREIGN KEY (s, t) REFERENCES parted_d, u int REFERENCES parted_empty,
  w interval REFERENCES pk_unsupported);
ALTER TABLE links ADD CONSTRAINT twin_1 FOREIGN KEY (m) REFERENCES target,
  ADD CONSTRAINT twin_2 FOREIGN KEY (m) REFERENCES target ON DELETE CASCADE NOT VALID,
  ADD CONSTRAINT twin_3 FOREIGN KEY (m) REFERENCES target;
CREATE TABLE no_key_links (t int REFERENCES target);
ALTER TABLE parted ADD FOREIGN KEY (v) REFERENCES target;
CREATE TABLE "Post" (id int PRIMARY KEY);
CREATE TABLE "Tag" (id int PRIMARY KEY);
CREATE TABLE "Zed" (id serial PRIMARY KEY);
CREATE TABLE lowr (id bigint PRIMARY KEY);
CREATE TABLE "_PostToTag" ("A" int NOT NULL REFERENCES "Post" ON DELETE CASCADE ON UPDATE CASCADE, "B" int NOT NULL REFERENCES "Tag" ON DELETE CASCADE ON UPDATE CASCADE);
ALTER TABLE "_PostToTag" ADD CONSTRAINT "_PostToTag_AB_pkey" PRIMARY KEY ("A", "B");
CREATE INDEX "_PostToTag_B_index" ON "_PostToTag" ("B");
CREATE TABLE _handmade ("A" int NOT NULL REFERENCES "Post", "B" int NOT NULL REFERENCES "Zed", PRIMARY KEY ("A", "B"));
CREATE INDEX hand_b ON _handmade ("B");
CREATE TABLE _lower (a int NOT NULL REFERENCES "Tag", b int NOT NULL REFERENCES "Zed", UNIQUE (a, b));
CREATE INDEX ON _lower (b);
CREATE TABLE _turned ("A" bigint REFERENCES lowr, "B" int REFERENCES "Tag", UNIQUE ("A", "B"));
CREATE INDEX ON _turned ("B");
CREATE TABLE "odd name" (id int PRIMARY KEY, "1" int, "a b" text, "ünï" int, "日本" int UNIQUE, "q""x" int, "_u" int, "b\s" int);
CREATE INDEX "odd ""idx""" ON "odd name" ("a b");
CREATE TABLE "表" (id int PRIMARY KEY);
CREATE TABLE "123" (id int PRIMARY KEY);
CREATE TABLE "a.b" (id int PRIMARY KEY);
CREATE TABLE secured (id int PRIMARY KEY);
ALTER TABLE secured ENABLE ROW LEVEL SECURITY;
CREATE POLICY p ON secured USING (id > 0);
CREATE TABLE replident (id int NOT NULL, v int);
CREATE UNIQUE INDEX replident_id ON replident (id);
ALTER TABLE replident REPLICA IDENTITY USING INDEX replident_id;
CREATE VIEW a_view AS SELECT id FROM target;
CREATE MATERIALIZED VIEW a_matview AS SELECT id FROM target;
CREATE UNIQUE INDEX ON a_matview (id);
CREATE FOREIGN DATA WRAPPER nothing;
CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
CREATE FOREIGN TABLE outside (a int) SERVER nowhere;
CREATE TABLE _prisma_migrations (id text PRIMARY KEY);
CREATE TABLE spatial_ref_sys (srid int PRIMARY KEY);
CREATE TABLE "_Migration" (revision serial primary key, name text, datamodel text, status text, applied int, rolled_back int,
  datamodel_steps text, database_migration text, errors text, started_at timestamp, finished_at timestamp);
CREATE TABLE "_RelayId" (id text primary key, "stableModelIdentifier" text);
