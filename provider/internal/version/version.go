// Package version holds the release number.
package version

// Version is a constant rather than a linker flag so that a plain `go install` reports it too.
// The Makefile reads it from this line.
const Version = "0.1.0"
