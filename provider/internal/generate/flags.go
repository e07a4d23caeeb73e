package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/pulumidbmigrate/pulumi-dbmigrate/provider/internal/cli"
)

// flagsPage lists each flag once, with the commands that take it unless all do.
func flagsPage() string {
	var page strings.Builder
	page.WriteString("# Commands and flags\n\n[The command line](../cli.md) has the exit codes, URLs and JSON output.\n\n" +
		"| Command | Does |\n|---|---|\n")
	var flags []*kong.Flag
	takers, commands := map[string][]string{}, cli.Grammar().Children
	for _, command := range commands {
		fmt.Fprintf(&page, "| `dbmigrate %s` | %s |\n", command.Name, command.Help)
		for _, flag := range command.Flags {
			if takers[flag.Name] = append(takers[flag.Name], command.Name); len(takers[flag.Name]) == 1 {
				flags = append(flags, flag)
			}
		}
	}
	title := func(flag *kong.Flag) string {
		if flag.Group == nil {
			return "General"
		}
		return flag.Group.Title
	}
	var titles []string
	rows := map[string]string{}
	for _, flag := range flags {
		if !slices.Contains(titles, title(flag)) {
			titles = append(titles, title(flag))
		}
		only := ""
		if names := takers[flag.Name]; len(names) < len(commands) {
			only = " For " + strings.Join(names, ", ") + "."
		}
		rows[title(flag)] += fmt.Sprintf("| `%s` | %s%s |\n", flag.String(), flag.Help, only)
	}
	for _, title := range titles {
		fmt.Fprintf(&page, "\n## %s\n\n| Flag | Meaning |\n|---|---|\n%s", title, rows[title])
	}
	return page.String()
}
