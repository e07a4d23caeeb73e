// Push a Prisma schema or deploy migrations during a deployment, to a database that may be asleep.
package dbmigrate
