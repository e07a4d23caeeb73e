package migrate_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/dbtest"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/migrate"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/settings"
)

func TestClientCertificates(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("openssl"); err != nil {
		dbtest.Missing(t, "no openssl")
	}
	// One certificate is the server's, the client's and the CA's.
	cert, key := dbtest.SelfSigned(t)
	dir := t.TempDir() + "/"
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"cert.pem": {Data: []byte(cert)}, "key.pem": {Data: []byte(key)}}))
	const export = "pkcs12 -export -in cert.pem -inkey key.pem "
	for _, arguments := range []string{
		export + "-out modern.p12 -passout pass:päss",
		export + "-out old.p12 -passout pass:päss -certpbe PBE-SHA1-3DES -keypbe PBE-SHA1-3DES -macalg sha1",
		export + "-out open.p12 -passout pass:",
		"pkcs8 -topk8 -v2 aes256 -in key.pem -out pkcs8.pem -passout pass:päss",
		"ec -aes256 -in key.pem -out traditional.pem -passout pass:päss",
	} {
		cmd := exec.Command("openssl", strings.Fields(arguments)...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, string(output))
	}

	files := map[string]string{"server.crt": cert, "server.key": key}
	mysql := dbtest.OracleMySQL.Private(t, dbtest.Options{
		Settings: []string{"tls-version=TLSv1.2,TLSv1.3", "ssl-cert=server.crt", "ssl-key=server.key", "ssl-ca=server.crt"}, Files: files,
	})
	mysqlURL := mysql.NewDatabase(t)
	dbtest.Exec(t, mysqlURL, "ALTER USER "+dbtest.MySQLUser+" REQUIRE X509")
	files["pg_hba.conf"] = "hostssl all app all trust clientcert=verify-ca\nhost all " + dbtest.User + " all trust\n"
	postgres := dbtest.PrivatePostgres(t, dbtest.Options{Settings: []string{"ssl=on", "ssl_ca_file=server.crt"}, Files: files})
	dbtest.Exec(t, postgres.URL("postgres"), "CREATE ROLE app LOGIN")

	for provider, url := range map[string]string{"postgresql": "postgresql://app@" + postgres.Addr() + "/postgres", "mysql": mysqlURL} {
		for query, want := range map[string]string{
			"sslidentity=./modern.p12&sslpassword=päss&sslcert=./cert.pem": "",
			"sslidentity=./old.p12&sslpassword=p%C3%A4ss":                  "",
			"sslidentity=./open.p12":                                       "",
			"ssl-cert=./cert.pem&ssl-key=./key.pem":                        "",
			"sslcert=./cert.pem&sslkey=./pkcs8.pem&sslpassword=päss":       "",
			"sslcert=./cert.pem&sslkey=./traditional.pem&sslpassword=päss": "",
			"sslmode=require": "permanent: P10",
			"sslidentity=./modern.p12&sslpassword=wrong":              "sslpassword does not open sslidentity",
			"sslcert=./cert.pem&sslkey=./pkcs8.pem":                   "sslkey is encrypted",
			"sslidentity=./cert.pem":                                  "not a PKCS#12 file",
			`sslidentity=./open.p12&ssl={"rejectUnauthorized":true}`:  "P1011",
			"sslidentity=./open.p12&ssl_max_protocol_version=TLSv1.1": "P1011",
		} {
			err := migrate.Run(t.Context(), true, settings.Settings{
				DatabaseURL: url + "?" + strings.ReplaceAll(query, "./", dir),
				SchemaText:  strings.Replace(schema(""), "postgresql", provider, 1),
			}, migrate.Options{Clock: &skippingClock{}}).Err()
			if want == "" {
				assert.NoError(t, err, provider, query)
			} else {
				assert.ErrorContains(t, err, want, provider, query)
			}
		}
	}
}
