package psl

import (
	"regexp"
	"slices"
	"strings"
)

// connectionSettings are the datasource's settings that may hold a password.
var connectionSettings = []string{"url", "directUrl", "shadowDatabaseUrl"}

var (
	// credentials matches, to the end of the line, a URL with a user or with a secret parameter.
	credentials = regexp.MustCompile(`(?i)[\w+.:-]*://.*(@|(password|pwd|key|token|secret)=).*`)
	// connectionLine matches a connection setting, however it is mistyped or commented out.
	connectionLine = regexp.MustCompile(`(?i)(url"?\s*[=:]|url\s+"|(password|pwd)\s*=).*`)
	// harmlessSetting matches the lines of a datasource that are known to hold no secret.
	harmlessSetting = regexp.MustCompile(`^(datasource|provider|schemas|extensions|relationMode|referentialIntegrity)\b[^/]*$`)
)

// excerpt is the source line, unless it could hold a password.
func (l location) excerpt() string {
	extent := l.lineSpan()
	line := strings.TrimSpace(l.src.Text[extent.start:extent.end])
	// Enough to match on, as less than this is shown.
	line = cut(line, 16*maxWidth)
	if l.src.inDatasource(extent) && !harmlessSetting.MatchString(line) ||
		connectionLine.MatchString(line) || credentials.MatchString(line) {
		return "(not shown, as it may hold a password)"
	}
	return line
}

func (s *source) inDatasource(part span) bool {
	// The blocks are in order, so only the first that ends after part's start can overlap it.
	i, _ := slices.BinarySearchFunc(s.datasources, part.start, func(block span, start int) int { return block.end - start })
	return i < len(s.datasources) && s.datasources[i].start <= part.end
}

// withoutSecrets removes connection settings, and credentials in comments and in lines that do not
// parse. Every line keeps its number.
func withoutSecrets(src *source) string {
	var kept strings.Builder
	done := 0
	replace := func(part span, with func(string) string) {
		part.start = max(part.start, done)
		kept.WriteString(src.Text[done:part.start])
		kept.WriteString(with(src.Text[part.start:part.end]))
		done = part.end
	}
	p := newParser(src, &problems{})
	p.onComment = func(part span) { replace(part, scrubComment) }
	p.onBadLine = func(part span) { replace(part, scrub) }
	p.onConnection = func(part span) {
		if p.failed {
			part.end += p.lineLength()
			p.advance(p.lineLength())
		}
		replace(part, func(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) })
	}
	p.blocks()
	return kept.String() + src.Text[done:]
}

func scrub(text string) string {
	if !strings.ContainsAny(text, `=:"`) {
		return text
	}
	return connectionLine.ReplaceAllString(credentials.ReplaceAllString(text, ""), "")
}

func scrubComment(comment string) string {
	if body, closed := strings.CutSuffix(comment[2:], "*/"); closed && comment[1] == '*' {
		return "/*" + scrub(body) + "*/"
	}
	return "//" + scrub(comment[2:])
}
