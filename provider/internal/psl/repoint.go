package psl

import (
	"slices"
	"strings"
)

// Repoint returns the files with the datasource's url, directUrl and shadowDatabaseUrl replaced by
// the one setting given, which may be empty. It also returns the environment variables that they
// named. Nothing else is validated, so the schema may use what only Prisma understands.
func Repoint(files []File, setting string) (repointed []File, variables []string, err error) {
	if err = checkLimits(files); err != nil {
		return nil, nil, err
	}
	datasources := 0
	for i, file := range files {
		src := newSource(file, i)
		text, blocks, unclear := repoint(src, setting)
		if unclear != nil {
			return nil, nil, invalid("%s:%d: cannot tell which database the datasource names", src.Name, unclear.line).
				WithHint("Write each setting on a line of its own, and the closing \"}\" too.")
		}
		for _, b := range blocks {
			datasources++
			for _, property := range b.properties {
				isConnection := property.name == "url" || property.name == "directUrl"
				if isConnection && property.value.isCall("env") && len(property.value.items) == 1 {
					variables = append(variables, property.value.items[0].value.text)
				}
			}
		}
		repointed = append(repointed, File{Name: src.Name, Text: text})
	}
	switch {
	case datasources == 0:
		return nil, nil, noDatasource(files, false)
	case datasources > 1:
		return nil, nil, invalid("the schema has %d datasource blocks", datasources).WithHint("Keep one.")
	}
	return repointed, variables, nil
}

// repoint rewrites one file. Lines keep their numbers, unless the setting has to be added.
func repoint(src *source, setting string) (text string, datasources []*block, unclear *location) {
	type edit struct {
		span
		with string
	}
	var edits []edit
	p := newParser(src, &problems{}, func(keyword string) bool { return keyword == "datasource" })
	p.onComment = func(part span) {
		comment := src.Text[part.start:part.end]
		if scrubbed := scrubComment(comment); scrubbed != comment {
			edits = append(edits, edit{part, scrubbed})
		}
	}
	p.onConnection = func(part span) {
		edits = append(edits, edit{part, setting + lineEnds(src.Text[part.start:part.end])})
		setting = ""
	}
	p.onSkipped = func(part span, in *block) {
		code, _, _ := strings.Cut(strings.ToLower(src.Text[part.start:part.end]), "//")
		if in != nil && in.keyword == "datasource" && strings.Contains(code, "url") {
			unclear = new(p.location)
		}
	}
	datasources = p.blocks()
	if len(datasources) > 0 && setting != "" {
		end := datasources[0].lineSpan().end
		edits = append(edits, edit{span{end, end}, "\n  " + setting})
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return a.start - b.start })

	var kept strings.Builder
	done := 0
	for _, e := range edits {
		if e.start >= done {
			kept.WriteString(src.Text[done:e.start] + e.with)
			done = e.end
		}
	}
	return kept.String() + src.Text[done:], datasources, unclear
}
