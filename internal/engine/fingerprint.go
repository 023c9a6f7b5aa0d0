package engine

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

// keptFormat is the first line of what a run with Resume stores.
const keptFormat = "tuskless resume 1"

// A fingerprint is keptFormat, and then a line for each thing that the output
// depends on: its name, a colon and a digest.
type fingerprint string

func (d *driver) fingerprint(folder string) (fingerprint, error) {
	program, err := programDigest()
	if err != nil {
		return "", fmt.Errorf("--resume must read the program, to see if it has changed: %w", err)
	}
	// Threads and memory cannot change the output, so they may differ.
	settings := digest(d.Recipe.Definition, d.Params, folder, d.Input, d.Output, d.Named, d.plan.Reduces, d.SkipBadRecords)
	return fingerprint(fmt.Sprintf("%s\nthe program: %s\nthe input: %s\na setting or script: %s\n",
		keptFormat, program, digest(d.plan.splits), settings)), nil
}

// change says why work that was done under an earlier fingerprint is of no use.
func (f fingerprint) change(earlier fingerprint) string {
	if !strings.HasPrefix(string(earlier), keptFormat+"\n") {
		return "it has another format"
	}
	for line := range strings.Lines(string(f)) {
		if name, _, named := strings.Cut(line, ":"); named && !strings.Contains(string(earlier), line) {
			return name + " has changed"
		}
	}
	return "it is damaged"
}

var programDigest = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
})
