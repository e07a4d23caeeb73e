export const up = (knex) => knex.schema.createTable("User", (table) => table.increments("id"));
export const down = (knex) => knex.schema.dropTable("User");
