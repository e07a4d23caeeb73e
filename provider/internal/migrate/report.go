package migrate

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/advice"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/connection"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/failure"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/prismacli"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/retry"
	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/sqlmask"
)

// Reporter shows a run's progress. Its methods are called from the goroutine of the run.
type Reporter interface {
	// Status replaces the one line that says what is happening now.
	Status(line string)
	// Retry is called once for each retry, and is meant to last. The notice prints as one line.
	Retry(notice RetryNotice)
	// Countdown is the status while a retry is waited for.
	Countdown(notice RetryNotice)
	// Warn is meant to last.
	Warn(message advice.Text)
}

// RetryNotice is a failed attempt and the wait that follows it.
type RetryNotice = retry.Notice

const mask = sqlmask.Mask

var shortWord = regexp.MustCompile(`^\w{1,8}$`)

// scrubber is a Reporter that takes the secrets out of all that leaves the package.
type scrubber struct {
	to      Reporter
	secrets []string
	// warnings are all that have gone out.
	warnings []advice.Text
}

func newScrubber(settings Settings, to Reporter) *scrubber {
	s := &scrubber{to: to}
	s.learn(append(connection.Secrets(settings.DatabaseURL), settings.Connection.Password)...)
	s.learn(prismacli.Secrets(settings.DatabaseURL)...)
	return s
}

func (s *scrubber) learn(secrets ...string) {
	for _, secret := range secrets {
		if secret != "" && !slices.Contains(s.secrets, secret) {
			s.secrets = append(s.secrets, secret)
		}
	}
	// The longest goes first, as one secret may hold another.
	slices.SortFunc(s.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
}

func (s *scrubber) text(text string) string {
	for _, secret := range s.secrets {
		if shortWord.MatchString(secret) {
			// Masking "pass" inside "password" would garble the message and give the secret away.
			text = regexp.MustCompile(`\b`+secret+`\b`).ReplaceAllLiteralString(text, mask)
		} else {
			text = strings.ReplaceAll(text, secret, mask)
		}
	}
	return sqlmask.Text(text)
}

// script masks the connection's secrets in the user's own SQL. A short one, such as "postgres", stays
// wherever the SQL does not mark it as a password: there it is more likely a name.
func (s *scrubber) script(script string) string {
	for _, secret := range s.secrets {
		if !shortWord.MatchString(secret) {
			script = strings.ReplaceAll(script, secret, mask)
		}
	}
	return script
}

func (s *scrubber) failure(err error) *failure.Error {
	clean := *failure.From(err)
	clean.Message, clean.Detail = s.text(clean.Message), s.text(clean.Detail)
	clean.Hint, clean.Resume = clean.Hint.Map(s.text), clean.Resume.Map(s.text)
	return &clean
}

func (s *scrubber) Status(line string) {
	if s.to != nil {
		s.to.Status(s.text(line))
	}
}

func (s *scrubber) Retry(notice RetryNotice) {
	if s.to != nil {
		notice.Reason = s.text(notice.Reason)
		s.to.Retry(notice)
	}
}

func (s *scrubber) Countdown(notice RetryNotice) {
	if s.to != nil {
		notice.Reason = s.text(notice.Reason)
		s.to.Countdown(notice)
	}
}

func (s *scrubber) Warn(message advice.Text) {
	s.warnings = append(s.warnings, message.Map(s.text))
	if s.to != nil {
		s.to.Warn(message.Map(s.text))
	}
}

// warnAll reports the warnings, and scrubs them in place.
func (s *scrubber) warnAll(warnings []advice.Text) {
	for i, warning := range warnings {
		s.Warn(warning)
		warnings[i] = warning.Map(s.text)
	}
}

// LoginParts returns the user, the hosts and the ports in any URL that either engine takes. Some may be empty.
func LoginParts(url string) []string {
	parts := prismacli.LoginParts(url)
	if params, _ := connection.Resolve(url, connection.Fields{}); params.Host != "" {
		for _, server := range params.Each() {
			parts = append(parts, server.Username, server.Host, strconv.Itoa(server.Port))
		}
	}
	return parts
}

// Scrub masks the password of each URL in a text, for a front's own messages about input that
// never became Settings.
func Scrub(text string) string { return new(scrubber).text(text) }
