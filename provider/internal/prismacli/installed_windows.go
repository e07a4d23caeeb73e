package prismacli

import "path/filepath"

// installedCLI passes over .bin/prisma.cmd, which needs a shell.
func installedCLI(modules string) []string {
	return []string{"node", filepath.Join(modules, "prisma", "build", "index.js")}
}
