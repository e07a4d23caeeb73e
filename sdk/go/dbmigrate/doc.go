// Push a Prisma schema during a deployment, to a database that may be asleep.
package dbmigrate
