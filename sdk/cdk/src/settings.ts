import { Duration, Tokenization } from "aws-cdk-lib";
import type { Bundle } from "./bundle";
import type { Database } from "./database";
import type { DatabaseMigrationProps } from "./props";

/** The longest that the Provider framework can wait for one call. */
export const CALL_TIMEOUT = Duration.minutes(14);
/** With one last call and a minute to spare, this is CloudFormation's hour. */
export const MAX_BUDGET = Duration.minutes(45);

const ENVIRONMENT_LIMIT = 4096;
// A token stands for an ARN, a host or a name, whose length is known only at deployment.
const TOKEN_ALLOWANCE = 150;

/** The retry budget, given or default. */
export function budget(props: DatabaseMigrationProps): Duration {
  return props.retry?.budget ?? Duration.minutes(5);
}

/** The function's settings, under the names that the Pulumi resource has for its inputs. */
export function settings(props: DatabaseMigrationProps, database: Database, bundle: Bundle, clusterArn?: string): Record<string, unknown> {
  const { username, sslMode, iamAuth, dataApi, snapshotBeforeDataLoss } = props;
  const { acceptDataLoss, acceptDataLossFor, keepRemoved, renames, ignoreTables, ignoreEnums, createDatabase, retry } = props;
  const address = dataApi ? {} : { host: database.host, port: database.port };
  return {
    [props.migrationsPath === undefined ? "schemaPath" : "migrationsPath"]: bundle.sourcePath,
    baseline: props.baseline,
    connection: { ...address, database: database.name, username, sslMode, caCert: bundle.caCertPath },
    aws: { clusterArn, secretArn: database.secret?.secretArn, iamAuth, dataApi, snapshotBeforeDataLoss },
    acceptDataLoss, acceptDataLossFor, keepRemoved, renames, ignoreTables, ignoreEnums, createDatabase,
    lockTimeout: goValue(props.lockTimeout),
    retry: retry && Object.fromEntries(Object.entries(retry).map(([name, value]) => [name, goValue(value)])),
  };
}

/** Throws if Lambda would refuse the settings as an environment. */
export function checkSize(values: Record<string, unknown>): void {
  const text = JSON.stringify(values);
  const size = Buffer.byteLength(JSON.stringify({ DBMIGRATE_SETTINGS: text })) + TOKEN_ALLOWANCE * Tokenization.reverseString(text).tokens.length;
  if (size > ENVIRONMENT_LIMIT) {
    throw new Error(`the settings take about ${size} bytes, and a function's environment holds ${ENVIRONMENT_LIMIT}: ` +
      "remove the renames and acceptDataLossFor entries that have been deployed, or use patterns in ignoreTables");
  }
}

function goValue(value?: Duration | number): string | number | undefined {
  return typeof value === "object" ? `${value.toMilliseconds()}ms` : value;
}
