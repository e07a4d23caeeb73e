package postgres

// dependentsQuery follows pg_depend from one changed object, which it takes as a query for (class, object, column) rows. It
// returns a view in place of its rule, a generated column in place of its expression, and an exclusion constraint in place of
// its index. It leaves out what the server creates and drops with something else: row types, a constraint's index and triggers,
// a TOAST table's index, and what partitions inherit.
const dependentsQuery = `WITH RECURSIVE root(classid, objid, subid) AS (%s),
walk(depth, classid, objid, subid, automatic, direct, carried, carries) AS (
  SELECT 0, classid::oid, objid::oid, subid::int, true, true, false, false FROM root
  UNION
  SELECT w.depth + 1,
    CASE WHEN exclusion.oid IS NOT NULL THEN 'pg_constraint'::regclass::oid
      WHEN rule.oid IS NULL AND generated.attnum IS NULL THEN d.classid ELSE 'pg_class'::regclass::oid END,
    coalesce(rule.ev_class, generated.attrelid, exclusion.oid, d.objid),
    CASE WHEN c.relkind IN ('v', 'm', 'i', 'I') THEN 0 ELSE coalesce(generated.attnum, d.objsubid) END,
    w.automatic AND d.deptype <> 'n', w.depth = 0, w.carries,
    w.carries OR rule.oid IS NOT NULL OR generated.attnum IS NOT NULL OR d.classid = 'pg_proc'::regclass
  FROM walk w
  JOIN pg_depend d ON d.refclassid = w.classid AND d.refobjid = w.objid AND (w.subid = 0 OR d.refobjsubid = w.subid)
  LEFT JOIN pg_class c ON d.classid = 'pg_class'::regclass AND c.oid = d.objid
  LEFT JOIN pg_depend whole ON c.relkind IN ('i', 'I') AND whole.classid = d.classid AND whole.objid = c.oid
    AND whole.deptype = 'i' AND whole.refclassid = 'pg_constraint'::regclass
  LEFT JOIN pg_constraint exclusion ON exclusion.oid = whole.refobjid AND exclusion.contype = 'x' AND exclusion.oid <> w.objid
  LEFT JOIN pg_rewrite rule ON d.classid = 'pg_rewrite'::regclass AND rule.oid = d.objid AND rule.rulename = '_RETURN'
  LEFT JOIN pg_attrdef def ON d.classid = 'pg_attrdef'::regclass AND def.oid = d.objid
  LEFT JOIN pg_attribute generated ON generated.attrelid = def.adrelid AND generated.attnum = def.adnum AND generated.attgenerated <> ''
  WHERE w.depth < 100 AND rule.ev_class IS DISTINCT FROM w.objid
    AND (generated.attrelid, generated.attnum) IS DISTINCT FROM (w.objid, w.subid::int2)
    AND NOT (d.classid = w.classid AND d.objid = w.objid AND (w.subid = 0 OR d.objsubid = 0))
    AND (w.depth = 0 OR w.subid = 0
      OR EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = w.objid AND a.attnum = w.subid AND a.attgenerated <> ''))
), found AS (
  SELECT classid, objid, subid, max(depth) AS depth, bool_or(automatic) AS automatic, bool_or(direct) AS direct, bool_or(carried) AS carried
  FROM walk WHERE depth > 0 AND (classid, objid, subid) NOT IN (SELECT classid::oid, objid::oid, subid::int FROM root) GROUP BY 1, 2, 3
)
SELECT format('(%%s, %%s, %%s)', f.classid, f.objid, f.subid), f.depth::text, f.automatic::text, f.direct::text,
  CASE WHEN k.oid IS NOT NULL AND k.conrelid <> 0 THEN 'constraint ' || k.contype::text
    WHEN i.indexrelid IS NOT NULL THEN CASE WHEN i.indexprs IS NULL AND i.indpred IS NULL THEN 'plain index' ELSE 'index' END
    WHEN a.attgenerated <> '' THEN 'generated column'
    WHEN def.oid IS NOT NULL AND (SELECT relkind FROM pg_class WHERE oid = def.adrelid) = 'v' THEN 'view default'
    ELSE (pg_identify_object(f.classid, f.objid, f.subid)).type END,
  n.nspname::text, home.relname::text,
  coalesce(k.conname, a.attname, pol.polname, (SELECT relname FROM pg_class WHERE oid = i.indexrelid),
    (SELECT attname FROM pg_attribute WHERE attrelid = def.adrelid AND attnum = def.adnum))::text,
  pg_describe_object(f.classid, f.objid, f.subid), f.carried::text
FROM found f
LEFT JOIN pg_constraint k ON f.classid = 'pg_constraint'::regclass AND k.oid = f.objid
LEFT JOIN pg_index i ON f.classid = 'pg_class'::regclass AND i.indexrelid = f.objid
LEFT JOIN pg_attribute a ON f.classid = 'pg_class'::regclass AND a.attrelid = f.objid AND a.attnum = f.subid
LEFT JOIN pg_attrdef def ON f.classid = 'pg_attrdef'::regclass AND def.oid = f.objid
LEFT JOIN pg_policy pol ON f.classid = 'pg_policy'::regclass AND pol.oid = f.objid
LEFT JOIN pg_class home ON home.oid = coalesce(k.conrelid, i.indrelid, a.attrelid, def.adrelid, pol.polrelid)
LEFT JOIN pg_namespace n ON n.oid = home.relnamespace
WHERE NOT EXISTS (SELECT FROM pg_depend own WHERE own.classid = f.classid AND own.objid = f.objid
  AND own.objsubid = 0 AND f.subid = 0 AND own.deptype IN ('i', 'P'))
  AND n.nspname IS DISTINCT FROM 'pg_toast' AND k.conislocal IS NOT FALSE AND a.attislocal IS NOT FALSE
    AND NOT (def.oid IS NOT NULL AND home.relispartition)
ORDER BY f.classid, f.objid, f.subid`

// These are the queries for the changed object. For a column, that includes the same column in partitions and child tables.
const (
	relationRoot = `SELECT 'pg_class'::regclass, %s::regclass, 0`
	enumRoot     = `SELECT 'pg_type'::regclass, unnest(ARRAY[oid, typarray]), 0 FROM pg_type WHERE oid = %s::regtype`
	columnRoot   = `SELECT 'pg_class'::regclass, attrelid, attnum FROM pg_attribute WHERE attname = %[2]s AND attrelid = ANY (ARRAY(
  WITH RECURSIVE family(oid) AS (SELECT %[1]s::regclass::oid UNION SELECT inhrelid FROM pg_inherits
    JOIN family ON inhparent = family.oid) SELECT oid FROM family))`
)

// definitionQuery takes one (class, object, column) row. It returns the statement that drops the object, in phase 0, and then
// those that create it again as it is. The server's default privileges would apply to the new object, so every role that they
// name has its privileges revoked before the old grants are given.
const definitionQuery = `WITH o AS (
  SELECT v.classid::oid, v.objid::oid, v.subid, id.identity,
    CASE id.type WHEN 'table constraint' THEN 'CONSTRAINT' WHEN 'table column' THEN 'COLUMN' WHEN 'partitioned index' THEN 'INDEX'
      WHEN 'statistics object' THEN 'STATISTICS' ELSE upper(id.type) END AS kind
  FROM (VALUES %s) v(classid, objid, subid), pg_identify_object(v.classid::oid, v.objid::oid, v.subid) id
), rel AS (SELECT c.*, o.identity, o.kind FROM o JOIN pg_class c ON o.classid = 'pg_class'::regclass AND c.oid = o.objid AND o.subid = 0
), col AS (
  SELECT a.* FROM o JOIN pg_attribute a ON o.classid = 'pg_class'::regclass AND a.attrelid = o.objid AND o.subid IN (0, a.attnum)
  WHERE o.kind <> 'INDEX' AND a.attnum > 0
), con AS (SELECT k.* FROM o JOIN pg_constraint k ON o.classid = 'pg_constraint'::regclass AND k.oid = o.objid
), def AS (
  SELECT d.*, a.attname FROM o JOIN pg_attrdef d ON o.classid = 'pg_attrdef'::regclass AND d.oid = o.objid
  JOIN pg_attribute a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
), owned(owner, acl, class, word) AS (
  SELECT relowner, coalesce(relacl, acldefault('r', relowner)), 'r', 'TABLE' FROM rel WHERE relkind IN ('v', 'm')
  UNION ALL SELECT proowner, coalesce(proacl, acldefault('f', proowner)), 'f', 'ROUTINE'
    FROM o JOIN pg_proc p ON o.classid = 'pg_proc'::regclass AND p.oid = o.objid
  UNION ALL SELECT typowner, coalesce(typacl, acldefault('T', typowner)), 'T', 'TYPE'
    FROM o JOIN pg_type t ON o.classid = 'pg_type'::regclass AND t.oid = o.objid
), granted AS (
  SELECT * FROM owned WHERE acl::text <> acldefault(class::"char", owner)::text
    OR EXISTS (SELECT FROM pg_default_acl WHERE defaclobjtype::text = class)
), role AS NOT MATERIALIZED (SELECT oid, quote_ident(rolname) AS name FROM pg_roles UNION ALL SELECT 0, 'PUBLIC'
), switch(state, words) AS (VALUES ('D', 'DISABLE'), ('R', 'ENABLE REPLICA'), ('A', 'ENABLE ALWAYS')
), statement(phase, sql) AS (
  SELECT 0, format('DROP %%s %%s', kind, identity) FROM o WHERE kind NOT IN ('CONSTRAINT', 'COLUMN', 'DEFAULT VALUE', 'TYPE')
  UNION ALL SELECT 0, format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname) FROM con
  UNION ALL SELECT 0, format('ALTER TABLE %%s DROP COLUMN %%I', attrelid::regclass, attname) FROM col, o WHERE o.subid > 0
  UNION ALL SELECT 0, format('ALTER TABLE %%s ALTER COLUMN %%I DROP DEFAULT', adrelid::regclass, attname) FROM def

  UNION ALL SELECT 1, format('CREATE %%s %%s', kind, identity)
    || coalesce(' WITH (' || (SELECT string_agg(format('%%s = %%L', option_name, option_value), ', ')
      FROM pg_options_to_table(reloptions)) || ')', '')
    || E' AS\n' || rtrim(pg_get_viewdef(oid), ';') || CASE relkind WHEN 'm' THEN ' WITH NO DATA' ELSE '' END
      FROM rel WHERE relkind IN ('v', 'm')
  UNION ALL SELECT 1, CASE relkind WHEN 'I' THEN regexp_replace(pg_get_indexdef(oid), ' ON ONLY ', ' ON ')
    ELSE pg_get_indexdef(oid) END FROM rel WHERE kind = 'INDEX'
  UNION ALL SELECT 1, format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname, pg_get_constraintdef(oid)) FROM con
  UNION ALL SELECT 1, format('ALTER TABLE %%s ALTER COLUMN %%I SET DEFAULT %%s',
    adrelid::regclass, attname, pg_get_expr(adbin, adrelid)) FROM def
  UNION ALL SELECT 1, format('ALTER TABLE %%s ADD COLUMN %%I %%s GENERATED ALWAYS AS (%%s) %%s%%s',
    attrelid::regclass, attname, format_type(atttypid, atttypmod)
      || coalesce((SELECT format(' COLLATE %%s.%%I', collnamespace::regnamespace, collname)
        FROM pg_collation WHERE oid = attcollation AND collname <> 'default'), ''),
      pg_get_expr(adbin, adrelid), CASE attgenerated WHEN 's' THEN 'STORED' ELSE 'VIRTUAL' END, CASE WHEN attnotnull THEN ' NOT NULL' END)
    FROM col JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum, o WHERE o.subid > 0
  UNION ALL SELECT 1, format('CREATE CAST %%s %%s%%s', identity,
      CASE castmethod WHEN 'f' THEN 'WITH FUNCTION ' || castfunc::regprocedure WHEN 'i' THEN 'WITH INOUT' ELSE 'WITHOUT FUNCTION' END,
      CASE castcontext WHEN 'i' THEN ' AS IMPLICIT' WHEN 'a' THEN ' AS ASSIGNMENT' END)
        FROM o JOIN pg_cast c ON o.kind = 'CAST' AND c.oid = o.objid
  UNION ALL SELECT 1, pg_get_triggerdef(objid) FROM o WHERE kind = 'TRIGGER'
  UNION ALL SELECT 1, rtrim(pg_get_ruledef(objid), ';') FROM o WHERE kind = 'RULE'
  UNION ALL SELECT 1, pg_get_statisticsobjdef(objid) FROM o WHERE kind = 'STATISTICS'
  UNION ALL SELECT 1, rtrim(pg_get_functiondef(objid), E'\n') FROM o WHERE kind IN ('FUNCTION', 'PROCEDURE')
  UNION ALL SELECT 1, format('CREATE POLICY %%s AS %%s FOR %%s TO %%s', o.identity, CASE
    WHEN polpermissive THEN 'PERMISSIVE' ELSE 'RESTRICTIVE' END,
      CASE polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
      (SELECT string_agg(name, ', ') FROM role WHERE role.oid = ANY (polroles)))
    || coalesce(' USING (' || pg_get_expr(polqual, polrelid) || ')', '')
      || coalesce(' WITH CHECK (' || pg_get_expr(polwithcheck, polrelid) || ')', '')
    FROM o JOIN pg_policy p ON o.kind = 'POLICY' AND p.oid = o.objid

  UNION ALL SELECT 2, format('ALTER TABLE %%s %%s TRIGGER %%I', tgrelid::regclass, words, tgname)
    FROM o JOIN pg_trigger t ON o.kind = 'TRIGGER' AND t.oid = o.objid JOIN switch ON state = tgenabled::text
  UNION ALL SELECT 2, format('ALTER TABLE %%s %%s RULE %%I', ev_class::regclass, words, rulename)
    FROM o JOIN pg_rewrite r ON o.kind = 'RULE' AND r.oid = o.objid JOIN switch ON state = ev_enabled::text
  UNION ALL SELECT 2, format('ALTER TABLE %%s CLUSTER ON %%I', indrelid::regclass, relname)
    FROM rel JOIN pg_index ON indexrelid = rel.oid WHERE indisclustered
  UNION ALL SELECT 2, format('ALTER %%s %%s OWNER TO %%I', kind, identity, pg_get_userbyid(owner))
    FROM o, owned WHERE pg_get_userbyid(owner) <> current_user
  UNION ALL SELECT 3, format('REVOKE ALL ON %%s %%s FROM %%s', word, identity, (SELECT string_agg(name, ', ' ORDER BY name) FROM role
      WHERE role.oid IN (0, owner) OR role.oid IN (SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl))) FROM o, granted
  UNION ALL SELECT 4, format('GRANT %%s ON %%s %%s TO %%s%%s', string_agg(DISTINCT privilege_type, ', '), word,
    identity, role.name, CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM o, granted, aclexplode(acl) JOIN role ON role.oid = grantee GROUP BY word, identity, role.name, is_grantable
  UNION ALL SELECT 4, format('GRANT %%s (%%I) ON TABLE %%s TO %%s%%s', privilege_type, attname, attrelid::regclass, role.name, CASE
    WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM col, aclexplode(attacl) JOIN role ON role.oid = grantee
  UNION ALL SELECT 5, format('COMMENT ON %%s %%s IS %%L', kind, identity, description)
    FROM o JOIN pg_description d ON d.classoid = o.classid AND d.objoid = o.objid AND d.objsubid = 0 WHERE o.subid = 0
  UNION ALL SELECT 5, format('COMMENT ON COLUMN %%s.%%I IS %%L', attrelid::regclass, attname, col_description(attrelid, attnum))
    FROM col WHERE col_description(attrelid, attnum) IS NOT NULL
  UNION ALL SELECT 6, 'REFRESH MATERIALIZED VIEW ' || identity FROM rel WHERE relkind = 'm' AND relispopulated
)
SELECT phase::text, sql FROM statement ORDER BY phase, sql`

// publicationQuery is definitionQuery for a table's membership of a publication. That can depend on a column only from
// PostgreSQL 15, which added the catalog columns read here.
const publicationQuery = `SELECT phase,
  format('ALTER PUBLICATION %%I %%s TABLE ONLY %%s%%s', pubname, verb, prrelid::regclass, CASE verb WHEN 'ADD' THEN concat(
  ' (' || (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
    WHERE attrelid = prrelid AND attnum = ANY (prattrs)) || ')',
  ' WHERE (' || pg_get_expr(prqual, prrelid) || ')') END)
FROM (VALUES %s) v(classid, objid, subid) JOIN pg_publication_rel r ON r.oid = v.objid::oid JOIN pg_publication p ON p.oid = prpubid,
  (VALUES ('0', 'DROP'), ('1', 'ADD')) step(phase, verb) ORDER BY phase`
