//go:build unix

package prismacli

import "path/filepath"

func installedCLI(modules string) []string { return []string{filepath.Join(modules, ".bin", "prisma")} }
