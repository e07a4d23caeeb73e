import type { Duration, aws_ec2 as ec2, aws_rds as rds, aws_secretsmanager as secretsmanager } from "aws-cdk-lib";

/** The limits on waiting for the database. */
export interface RetryOptions {
  /**
   * Attempts within one call of the function. A deployment calls again until the budget ends.
   * @default 6
   */
  readonly maxAttempts?: number;
  /**
   * The first wait. Each later one doubles.
   * @default Duration.seconds(3)
   */
  readonly initialDelay?: Duration;
  /**
   * The longest wait.
   * @default Duration.seconds(60)
   */
  readonly maxDelay?: Duration;
  /**
   * The time after which no attempt starts. At most 45 minutes.
   * @default Duration.minutes(5)
   */
  readonly budget?: Duration;
  /**
   * The limit on making one connection.
   * @default Duration.seconds(30)
   */
  readonly connectTimeout?: Duration;
  /**
   * The limit on one attempt.
   * @default - until the function's 14 minutes are nearly over
   */
  readonly attemptTimeout?: Duration;
}

/** What to push, and where. Give one of `schemaPath`, `schemaText` and `migrationsPath`, and a `cluster`, an `instance` or a `secret`. */
export interface DatabaseMigrationProps {
  /** A `.prisma` file, a folder of them, or the `prisma.config.ts` that names one. A relative path starts where the CDK app runs. */
  readonly schemaPath?: string;
  /** The schema itself. */
  readonly schemaText?: string;
  /** A Prisma migrations folder, or the `prisma.config.ts` that names one, to deploy as `prisma migrate deploy` does. */
  readonly migrationsPath?: string;
  /** With `migrationsPath`: if the database has tables but no history, records the migrations up to this one as applied. */
  readonly baseline?: string;

  /** The cluster to migrate. */
  readonly cluster?: rds.IDatabaseCluster;
  /** The instance to migrate. */
  readonly instance?: rds.IDatabaseInstance;
  /**
   * The login. Without a cluster or an instance, it also says where the database is.
   * @default - the cluster's or the instance's secret
   */
  readonly secret?: secretsmanager.ISecret;
  /**
   * The database's name.
   * @default - the initial database of the cluster or instance, else the secret's, else "postgres" on PostgreSQL
   */
  readonly database?: string;
  /**
   * The server's name.
   * @default - the writer's endpoint, else the secret's host
   */
  readonly host?: string;
  /**
   * The server's port.
   * @default - the endpoint's, else the secret's
   */
  readonly port?: number;
  /**
   * The user to log in as.
   * @default - the secret's
   */
  readonly username?: string;
  /**
   * A TLS mode under PostgreSQL's name for it, such as "verify-full".
   * @default - TLS if the server has it, with no check of the certificate
   */
  readonly sslMode?: string;
  /** The certificates to trust: PEM text, or the path of a PEM file. */
  readonly caCert?: string;
  /**
   * Logs in as `username` with an IAM token, and reads no secret.
   * @default false
   */
  readonly iamAuth?: boolean;
  /**
   * Goes through the cluster's Data API, which it turns on. The function then runs in no VPC.
   * @default false
   */
  readonly dataApi?: boolean;

  /**
   * Where the function runs.
   * @default - the VPC of the cluster or instance; none for a secret alone
   */
  readonly vpc?: ec2.IVpc;
  /**
   * The function's subnets.
   * @default - private ones with a way out, else isolated ones, else public ones
   */
  readonly vpcSubnets?: ec2.SubnetSelection;
  /**
   * The function's security groups. They must let HTTPS out, for the calls to AWS.
   * @default - a new one
   */
  readonly securityGroups?: ec2.ISecurityGroup[];
  /**
   * Whether to add the VPC endpoints that the function needs in subnets with no way out. They are billed by the hour.
   * @default - true, unless the VPC is imported
   */
  readonly createEndpoints?: boolean;

  /**
   * Approves every loss of data.
   * @default false
   */
  readonly acceptDataLoss?: boolean;
  /** Approves only the named losses, such as "User.nickname", "OldTable" or "Order.total:cast". */
  readonly acceptDataLossFor?: string[];
  /**
   * Takes a snapshot of the cluster before an approved loss.
   * @default false
   */
  readonly snapshotBeforeDataLoss?: boolean;
  /**
   * Leaves the tables, columns and enum values that the schema no longer names.
   * @default false
   */
  readonly keepRemoved?: boolean;
  /** Old names to new ones, such as "User.fullName" to "User.name". */
  readonly renames?: Record<string, string>;
  /** Patterns of tables that something else owns. */
  readonly ignoreTables?: string[];
  /** Patterns of PostgreSQL enums that something else owns. */
  readonly ignoreEnums?: string[];
  /**
   * Creates the database if it is missing.
   * @default true
   */
  readonly createDatabase?: boolean;
  /**
   * The longest that a statement may queue for a lock in front of the application. Zero is no limit.
   * @default Duration.millis(250)
   */
  readonly lockTimeout?: Duration;
  /** The limits on waiting for the database. */
  readonly retry?: RetryOptions;
  /** Any values. A change runs the migration again. */
  readonly triggers?: unknown[];
}
