package cli

import (
	"regexp"
	"strings"
)

var (
	listAdvice   = regexp.MustCompile(`(acceptDataLossFor|ignoreTables|ignoreEnums): \["(.*)"\]`)
	renameAdvice = regexp.MustCompile(`renames: \{"(.*)": "(.*)"\}`)
)

var flagNames = strings.NewReplacer(
	"acceptDataLossFor", "--accept-data-loss-for", "keepRemoved: true", "--keep-removed", "ignoreTables", "--ignore-tables",
	"ignoreEnums", "--ignore-enums",
	"acceptDataLoss: true", "--accept-data-loss", "acceptDataLoss", "--accept-data-loss",
	"createDatabase is false", "--no-create-database was given",
	"keepRemoved", "--keep-removed", "renames:", "--renames:", "baseline:", "--baseline:", "createDatabase:", "--no-create-database:",
	"migrationsPath", "--migrations", "prismaCommand", "--prisma-command", `engine: "prisma"`, `--engine prisma (engine: "prisma")`,
	"engine: must", "--engine: must",
	"schemaPath", "--schema", "schemaText", "--schema-text",
	"databaseUrl or connection", "--url, $DATABASE_URL or --host", "databaseUrl", "--url",
	"connection.host", "--host", "connection.port", "--port", "connection.database", "--database",
	"connection.username", "--username", "connection.password", "--password",
	"connection.sslMode", "--ssl-mode", "connection.caCert", "--ca-cert",
	"aws.clusterArn", "--cluster-arn", "aws.secretArn", "--secret-arn", "aws.iamAuth", "--iam-auth", "aws.dataApi", "--data-api (aws.dataApi)",
	"aws.snapshotBeforeDataLoss", "--snapshot-before-data-loss", "aws.region", "--region", "aws.profile", "--profile",
	"aws.runnerFunction", "--runner-function", "aws.assumeRoleArn", "--assume-role-arn",
	"lockTimeout", "--lock-timeout", "retry.maxAttempts", "--max-attempts", "retry.initialDelay", "--initial-delay", "retry.maxDelay", "--max-delay",
	"retry.budget", "--budget", "retry.connectTimeout", "--connect-timeout", "retry.attemptTimeout", "--attempt-timeout",
)

// inFlags rewords advice from the settings' names to the flags'.
func inFlags(advice string) string {
	advice = listAdvice.ReplaceAllStringFunc(advice, func(list string) string {
		parts := listAdvice.FindStringSubmatch(list)
		return parts[1] + ` "` + strings.ReplaceAll(parts[2], `", "`, ",") + `"`
	})
	return flagNames.Replace(renameAdvice.ReplaceAllString(advice, `--renames "${1}=${2}"`))
}
