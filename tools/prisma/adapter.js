import { PrismaPg } from "@prisma/adapter-pg";
import { ColumnTypeEnum } from "@prisma/driver-adapter-utils";
import pg from "pg";

/** @import { SqlQuery, SqlResultSet } from "@prisma/driver-adapter-utils" */

const oid = { char: 18, name: 19, text: 25, charArray: 1002, nameArray: 1003, textArray: 1009, regclass: 2205 };

/** Types that only the system catalogs use, each with the ordinary type that reads the same. */
const standIns = new Map([
  [oid.char, oid.text],
  [oid.name, oid.text],
  [oid.regclass, oid.text],
  [oid.charArray, oid.textArray],
  [oid.nameArray, oid.textArray],
]);
for (const [type, standIn] of standIns) pg.types.setTypeParser(type, pg.types.getTypeParser(standIn));

/** Prisma's adapter is made for an application's queries. This one can also read catalogs and run scripts. */
export class SchemaAdapter extends PrismaPg {
  /** @param {string | undefined} databaseUrl */
  constructor(databaseUrl) {
    if (!databaseUrl || !URL.canParse(databaseUrl)) throw new Error("Set DATABASE_URL to a PostgreSQL URL.");
    const parameters = new URL(databaseUrl).searchParams;
    const schema = parameters.get("schema") ?? "public";
    super(
      {
        connectionString: databaseUrl,
        connectionTimeoutMillis: Number(parameters.get("connect_timeout") ?? 5) * 1000,
        options: `--search_path=${pg.escapeIdentifier(schema).replace(/[\\\s]/g, "\\$&")}`,
        // The engine's advisory lock belongs to one session.
        max: 1,
        allowExitOnIdle: true,
      },
      { schema },
    );
  }

  /** @override */
  async connect() {
    const stock = await super.connect();
    return Object.assign(Object.create(stock), {
      /** @param {SqlQuery} query */
      queryRaw: (query) => queryCatalog(stock, query),
      /**
       * The stock method cuts a script at every semicolon, even inside a string.
       * @param {string} sql
       */
      async executeScript(sql) {
        await stock.executeRaw({ sql, args: [], argTypes: [] });
      },
    });
  }
}

/**
 * Runs a query, and has the stock adapter convert its result with the stand-in types.
 * @param {Awaited<ReturnType<PrismaPg["connect"]>>} stock
 * @param {SqlQuery} query
 * @returns {Promise<SqlResultSet>}
 */
async function queryCatalog(stock, query) {
  /** @type {pg.QueryArrayResult | pg.QueryArrayResult[]} */
  const answer = await stock["performIO"](query);
  const { fields, rows } = Array.isArray(answer) ? answer[answer.length - 1] : answer;
  const known = fields.map(({ name, dataTypeID }) => ({ name, dataTypeID: standIns.get(dataTypeID) ?? dataTypeID }));
  const result = await stock.queryRaw.call({ performIO: () => ({ fields: known, rows }) }, query);
  const columnTypes = result.columnTypes.map((type, i) => (fields[i].dataTypeID === oid.char ? ColumnTypeEnum.Character : type));
  return { ...result, columnTypes };
}
