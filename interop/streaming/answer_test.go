package streaming

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/codec"
	"example.com/tuskless/internal/hadoop/seqfile"
)

// An outcome is what a run of a case left.
type outcome struct {
	dir, stdout, log string
	status           int
}

// answer spells all that must be the same in Hadoop and Tuskless.
func (o outcome) answer(t *testing.T, c testCase) string {
	var b strings.Builder
	fmt.Fprintf(&b, "exit %d\n", o.status)
	if o.status == 0 {
		b.WriteString(c.dataCounters(o.log))
	}
	for _, name := range o.files(t) {
		encoding, text := decode(t, filepath.Join(o.dir, name))
		b.WriteString(name + encoding + "\n" + quoteLines(c.canonical(text)))
	}
	return b.String()
}

// files lists the output, but for Hadoop's checksum files and Tuskless's manifest.
func (o outcome) files(t *testing.T) (names []string) {
	check(t, fs.WalkDir(os.DirFS(o.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		isBookkeeping := filepath.Ext(name) == ".crc" || name == "out/.tuskless-manifest"
		if err == nil && strings.HasPrefix(name, "out/") && !entry.IsDir() && !isBookkeeping {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func quoteLines(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		fmt.Fprintf(&b, "    %q\n", line)
	}
	return b.String()
}

// canonical sorts the values of each key, if the case leaves their order open.
func (c testCase) canonical(text string) string {
	if !c.unordered() {
		return text
	}
	lines := slices.Collect(strings.Lines(text))
	for rest := lines; len(rest) > 0; {
		key, _, _ := strings.Cut(rest[0], "\t")
		n := 1
		for n < len(rest) && strings.HasPrefix(rest[n], key+"\t") {
			n++
		}
		slices.Sort(rest[:n])
		rest = rest[n:]
	}
	return strings.Join(lines, "")
}

// decode returns a file's text, and a note on its encoding if it has one. A
// SequenceFile has a line for each record, with the serialized key and value.
func decode(t *testing.T, path string) (encoding, text string) {
	data, err := os.ReadFile(path)
	check(t, err)
	if bytes.HasPrefix(data, []byte("SEQ\x06")) {
		return decodeSequenceFile(t, data)
	}
	compression := codec.Set{}.BySuffix(path)
	if compression == nil {
		return "", string(data)
	}
	r, err := compression.NewReader(bytes.NewReader(data))
	check(t, err)
	defer r.Close()
	data, err = io.ReadAll(r)
	check(t, err)
	return " (decoded)", string(data)
}

func decodeSequenceFile(t *testing.T, data []byte) (encoding, text string) {
	r, err := seqfile.Open(bytes.NewReader(data), int64(len(data)), nil)
	check(t, err)
	r.Select(0, int64(len(data)), 0)
	encoding = fmt.Sprintf(" (SequenceFile of %s, %s; codec %q; blocks %t)", r.KeyClass, r.ValueClass, r.Codec, r.Blocks)
	var b strings.Builder
	for {
		key, value, err := r.Next()
		if err == io.EOF {
			return strings.ReplaceAll(encoding, "org.apache.hadoop.", ""), b.String()
		}
		check(t, err)
		fmt.Fprintf(&b, "%s\t%s\n", key, value)
	}
}

var (
	counterBlock = regexp.MustCompile(`Job: Counters: \d+\n((?:\t.*\n)*)`)

	// The other built-in counters tell how a job ran, and not what its data was.
	dataCounterNames = []string{
		"Map input records", "Map output records", "Map output bytes",
		"Reduce input groups", "Reduce input records", "Reduce output records",
	}
	builtInGroups = []string{
		"Map-Reduce Framework", "File System Counters", "Job Counters ", "Shuffle Errors",
		"File Input Format Counters ", "File Output Format Counters ", "Tuskless",
	}
)

// dataCounters picks from the last job in a log the counters that describe its data.
func (c testCase) dataCounters(log string) string {
	blocks := counterBlock.FindAllStringSubmatch(log, -1)
	if blocks == nil {
		return ""
	}
	var group string
	var builtIn, users []string
	for line := range strings.Lines(blocks[len(blocks)-1][1]) {
		counter, isCounter := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "\t\t")
		name, _, _ := strings.Cut(counter, "=")
		switch {
		case !isCounter:
			group = counter[1:]
		case !slices.Contains(builtInGroups, group):
			users = append(users, fmt.Sprintf("counter %s: %s\n", group, counter))
		case name == "Reduce input records" && c.combined():
		case slices.Contains(dataCounterNames, name):
			builtIn = append(builtIn, counter)
		}
	}
	slices.Sort(builtIn)
	slices.Sort(users)
	return strings.Join(builtIn, ", ") + "\n" + strings.Join(users, "")
}
