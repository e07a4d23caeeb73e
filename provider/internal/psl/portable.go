package psl

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Portable returns the files as they may be stored: without connection settings or credentials in
// comments, with LF endings, and named relative to the folder that holds them all. They parse to
// the same Schema. It takes any text, valid or not.
func Portable(files []File) []File {
	folder := commonFolder(files)
	portable := make([]File, len(files))
	for i, file := range files {
		portable[i] = File{
			Name: strings.TrimPrefix(filepath.ToSlash(file.Name), folder),
			Text: withoutSecrets(newSource(file, i)),
		}
	}
	return portable
}

// commonFolder is empty or ends with a slash.
func commonFolder(files []File) string {
	if len(files) == 0 {
		return ""
	}
	folder, _ := path.Split(filepath.ToSlash(files[0].Name))
	for _, file := range files {
		for !strings.HasPrefix(filepath.ToSlash(file.Name), folder) {
			folder, _ = path.Split(strings.TrimSuffix(folder, "/"))
		}
	}
	return folder
}

// Hash is the hex SHA-256 of the portable content, whatever the files' names and order.
// It is kept in state, so a change to it would run every user's migration again.
func Hash(files []File) string {
	digests := make([]string, len(files))
	for i, file := range Portable(files) {
		digests[i] = digest(file.Text)
	}
	slices.Sort(digests)
	return digest(strings.Join(digests, ""))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
