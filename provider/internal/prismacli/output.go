package prismacli

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"
)

const (
	maxLineBytes = 2000
	maxLines     = 40
)

var (
	escapes = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f]`)
	// headline matches the line with which Prisma begins an error. Whatever it echoes comes later.
	headline = regexp.MustCompile(`^(Error\b|P\d{4}\b)`)
)

// output is what is kept of a run.
type output struct{ stdout, stderr stream }

// report is the CLI's error, or its last words if it printed none.
func (o *output) report() string {
	text := func(lines []string) string { return strings.TrimSpace(strings.Join(lines, "\n")) }
	return cmp.Or(text(o.stderr.failure), text(o.stdout.failure), text(append(o.stdout.tail, o.stderr.tail...)))
}

// stream reads any amount of output in bounded memory.
type stream struct {
	onLine func(string)
	line   []byte
	// failure is the first lines from the first headline on, and tail the last lines of all.
	failure, tail []string
}

func (s *stream) Write(data []byte) (int, error) {
	for part := range bytes.Lines(data) {
		s.line = append(s.line, part[:min(len(part), maxLineBytes-len(s.line))]...)
		if part[len(part)-1] == '\n' {
			s.endLine()
		}
	}
	return len(data), nil
}

func (s *stream) endLine() {
	if len(s.line) == maxLineBytes {
		// The scrubber would not know half a password, so the whole word goes.
		s.line = append(s.line[:bytes.LastIndexByte(s.line, ' ')+1], "..."...)
	}
	line := strings.ToValidUTF8(strings.TrimRight(escapes.ReplaceAllString(string(s.line), ""), " \n"), "?")
	s.line = s.line[:0]
	if line == "" {
		return
	}
	if s.onLine != nil {
		s.onLine(line)
	}
	if len(s.failure) < maxLines && (s.failure != nil || headline.MatchString(line)) {
		s.failure = append(s.failure, line)
	}
	s.tail = append(s.tail[max(0, len(s.tail)+1-maxLines/2):], line)
}
