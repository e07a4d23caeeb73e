package aws

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager/types"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
)

// Secret reads the current version of a database's secret. One that RDS manages has only a user
// name and a password; others may also say where the database is.
func (a *Account) Secret(ctx context.Context, secretARN string) (connection.Fields, error) {
	value, err := secretsmanager.NewFromConfig(a.Config(secretARN)).GetSecretValue(ctx,
		&secretsmanager.GetSecretValueInput{SecretId: &secretARN})
	if err != nil {
		unread := Classify("read the secret "+secretARN, "secretsmanager:GetSecretValue, and kms:Decrypt if the key is your own", err)
		// A secret's value is a resource of its own, which the update being previewed may make.
		if _, absent := errors.AsType[*types.ResourceNotFoundException](err); absent {
			unread.Premature = true
		}
		return connection.Fields{}, unread
	}
	text := string(value.SecretBinary)
	if value.SecretString != nil {
		text = *value.SecretString
	}
	var secret struct {
		Username, Password, Host, DBName string
		// Port is a number or a string.
		Port json.RawMessage
	}
	// The decoder's error is dropped, since it may quote the secret.
	malformed := json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &secret) != nil
	port, err := strconv.ParseUint(cmp.Or(strings.Trim(strings.TrimPrefix(string(secret.Port), "null"), `"`), "0"), 10, 16)
	if malformed || err != nil {
		return connection.Fields{}, failure.New(failure.Permanent, "", "The secret %s is not a database's secret", secretARN).
			WithHint(`It must be JSON with the strings "username" and "password", and may have "host", "port" and "dbname".`)
	}
	return connection.Fields{
		Host: secret.Host, Port: int(port), Database: secret.DBName, Username: secret.Username, Password: secret.Password,
	}, nil
}
