import timers from "node:timers";
import { SchemaAdapter } from "./adapter.js";

// The WebAssembly engine never cancels its timeouts, which would hold a finished CLI for up to a minute.
// They still fire during a query, as its socket keeps the process alive.
const longWait = 10_000;
Object.assign(globalThis, {
  /** @param {Parameters<typeof timers.setTimeout>} args */
  setTimeout(...args) {
    const timer = timers.setTimeout(...args);
    if (Number(args[1]) >= longWait) timer.unref();
    return timer;
  },
});

/** @type {import("prisma/config").PrismaConfig} */
export default {
  engine: "js",
  experimental: { adapter: true },
  adapter: async () => new SchemaAdapter(process.env.DATABASE_URL),
};
