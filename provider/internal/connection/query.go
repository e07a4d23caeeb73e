package connection

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// known are the parameters that we read, then those that tune Prisma's client and so need no warning.
var known = strings.Fields(`
	schema host socket port user password dbname connect_timeout application_name options channel_binding
	ssl sslmode ssl-mode sslaccept sslcert sslkey sslrootcert sslidentity
	connection_limit pool_timeout socket_timeout pgbouncer statement_cache_size sslpassword
	max_connection_lifetime max_idle_connection_lifetime uselibpqcompat`)

// mysqlModes are MySQL's own names for the TLS modes, which its hosts put in the URLs that they hand out.
var mysqlModes = map[string]string{"DISABLED": Disable, "PREFERRED": Prefer, "REQUIRED": Require, "VERIFY_CA": VerifyCA, "VERIFY_IDENTITY": VerifyFull}

func parseQuery(query string) map[string]string {
	values := map[string]string{}
	for pair := range strings.SplitSeq(strings.ReplaceAll(query, "+", " "), "&") {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			values[decode(name)] = decode(value)
		}
	}
	return values
}

// strayAt reports an "@" that may be the end of a password. After a database's name, a value
// such as a socket's path may well hold one.
func strayAt(query string, afterDatabase bool) bool {
	for pair := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(pair, "=")
		if strings.Contains(pair, "@") && (!afterDatabase || !slices.Contains(known, name)) {
			return true
		}
	}
	return false
}

func (p *Params) readQuery(values map[string]string) error {
	p.Namespace, p.ApplicationName, p.Options = values["schema"], values["application_name"], values["options"]
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			p.Ignored = append(p.Ignored, strconv.Quote(name))
		}
	}
	if text := values["connect_timeout"]; text != "" {
		seconds, err := strconv.ParseUint(text, 10, 31)
		if err != nil {
			return errors.New("the URL's connect_timeout must be a whole number of seconds")
		}
		p.ConnectTimeout = time.Duration(seconds) * time.Second
	}
	p.ChannelBinding = values["channel_binding"]
	if !slices.Contains([]string{"", Disable, Prefer, Require}, p.ChannelBinding) {
		return errors.New("the URL's channel_binding must be one of disable, prefer, require")
	}
	return p.readTLS(values)
}

func (p *Params) readTLS(values map[string]string) error {
	if values["sslidentity"] != "" {
		return errors.New("the URL's sslidentity is not supported; give the client's certificate and key as PEM files, in sslcert and sslkey")
	}
	// To Prisma sslcert is the server's CA. To libpq it is the client's certificate, and has a key.
	if p.ClientKey = values["sslkey"]; p.ClientKey != "" {
		p.ClientCert, p.CACert = values["sslcert"], values["sslrootcert"]
		if p.ClientCert == "" {
			return errors.New("the URL's sslkey needs an sslcert")
		}
	} else {
		p.CACert = cmp.Or(values["sslrootcert"], values["sslcert"])
	}

	p.SSLMode = cmp.Or(values["sslmode"], values["ssl-mode"])
	p.SSLMode = cmp.Or(mysqlModes[strings.ToUpper(p.SSLMode)], p.SSLMode)
	switch {
	case p.SSLMode == "allow":
		p.SSLMode = Prefer
	case p.SSLMode == "no-verify", p.SSLMode == "" && (values["ssl"] == "true" || values["ssl"] == "1"):
		p.SSLMode = Require
	case p.SSLMode != "" && !slices.Contains(sslModes, p.SSLMode):
		return errors.New("the URL's sslmode must be one of " + strings.Join(sslModes, ", "))
	}
	if p.CACert == "system" {
		p.CACert, p.SSLMode = "", VerifyFull
	}

	switch values["sslaccept"] {
	case "":
	case "strict":
		if p.SSLMode != Disable {
			p.SSLMode = VerifyFull
		}
	case "accept_invalid_certs":
		if p.SSLMode != VerifyCA && p.SSLMode != VerifyFull {
			p.CACert = ""
		}
	default:
		return errors.New("the URL's sslaccept must be strict or accept_invalid_certs")
	}
	return nil
}
