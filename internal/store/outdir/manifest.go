package outdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/tuskless/storage"
)

// ManifestName is the hidden file in which an output lists those of its files
// whose names do not show that a job wrote them. Most outputs need none.
const ManifestName = ".tuskless-manifest"

// manifestVersion is a manifest's first field. The others are paths relative to
// the output, those of empty folders with a final slash. A NUL ends each field.
const manifestVersion = "tuskless manifest 1\x00"

// Manifest returns the contents of the output's manifest, or "" if it needs none.
func (l *Layout) Manifest() string {
	isParent := map[string]bool{}
	for name := range l.isFolder {
		isParent[path.Dir(name)] = true
	}
	var listed strings.Builder
	parts := newPartNames(l.withSuccess)
	for _, name := range slices.Sorted(maps.Keys(l.isFolder)) {
		switch {
		case isParent[name]:
		case l.isFolder[name]:
			listed.WriteString(name + "/\x00")
		case !parts.accept(name):
			listed.WriteString(name + "\x00")
		}
	}
	if listed.Len() == 0 {
		return ""
	}
	return manifestVersion + listed.String()
}

// A File is one entry of an earlier output.
type File struct {
	Name    string // spelled as in a manifest
	ModTime time.Time
}

// CheckReplaceable refuses a folder that holds anything which its job did not
// write. files gives every file at any depth, in order within each folder. It is
// read only up to the first foreign name.
func CheckReplaceable(ctx context.Context, fsys storage.FS, folder string, files iter.Seq2[File, error]) error {
	written, err := readManifest(ctx, fsys, folder)
	if err != nil {
		return err
	}
	success, err := fsys.Stat(ctx, folder+"/"+SuccessName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parts := newPartNames(err == nil && success.Mode.IsRegular())
	var committed time.Time // from the listing, since S3's Stat has only whole seconds
	var newestNamed File
	for file, err := range files {
		switch {
		case err != nil:
			return err
		case written[file.Name]:
		case !parts.accept(file.Name):
			return Irreplaceable(folder, fmt.Sprintf("it holds %q, which is not part of the earlier output", file.Name))
		case file.Name == SuccessName:
			committed = file.ModTime
		case isNamedOutput(file.Name) && file.ModTime.After(newestNamed.ModTime):
			newestNamed = file
		}
	}
	// A user's report-20240, or the parts of a job inside that wrote no _SUCCESS,
	// look like named outputs. But a job writes its own _SUCCESS last.
	if newestNamed.ModTime.After(committed) {
		return Irreplaceable(folder, fmt.Sprintf("it holds %q, which is newer than %s and so may not be part of the earlier output",
			newestNamed.Name, SuccessName))
	}
	return nil
}

// isNamedOutput reports whether a file that [partNames] accepts is neither a part
// directly in the output nor a checksum.
func isNamedOutput(file string) bool {
	return !strings.HasSuffix(file, ".crc") && (strings.Contains(file, "/") || !partPattern().MatchString(file))
}

// readManifest returns the names in a folder's manifest, and the manifest's own.
// A file of another version lists nothing, and so the folder is refused.
func readManifest(ctx context.Context, fsys storage.FS, folder string) (map[string]bool, error) {
	text, err := storage.ReadFile(ctx, fsys, folder+"/"+ManifestName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listed, ok := strings.CutPrefix(string(text), manifestVersion)
	written := map[string]bool{ManifestName: ok}
	for name := range strings.SplitSeq(listed, "\x00") {
		written[name] = written[name] || ok
	}
	return written, nil
}

var (
	// partPattern matches part-00000, part-r-00000.gz and Spark's longer names.
	partPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(part-(?:[mr]-)?\d{5,}(?:-[0-9a-f-]{36}[^.]*)?)(?:\..*)?$`)
	})
	// namedPattern matches a named output, such as errors-00003. It allows few
	// suffixes, since people have files such as scan-00003.jpg.
	namedPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^([^._].*-\d{5})(?:\.(?:deflate|gz|bz2|zst|snappy|lz4))?$`)
	})
)

// partNames recognises the files that need no manifest.
type partNames struct {
	// withSuccess admits subfolders and named outputs.
	withSuccess bool
	// seen holds paths without their suffixes. A task writes one file for each,
	// so a second one, such as part-00000.bak, is somebody's copy.
	seen map[string]bool
}

func newPartNames(withSuccess bool) partNames { return partNames{withSuccess, map[string]bool{}} }

func (p partNames) accept(file string) bool {
	folder, name := path.Split(file)
	isChecksum := strings.HasPrefix(name, ".") && strings.HasSuffix(name[1:], ".crc") // Hadoop puts one beside each file
	if isChecksum {
		name = strings.TrimSuffix(name[1:], ".crc")
	}
	if folder == "" && name == SuccessName {
		return true
	}
	if folder != "" && !p.withSuccess {
		return false
	}
	match := partPattern().FindStringSubmatch(name)
	if match == nil && p.withSuccess {
		match = namedPattern().FindStringSubmatch(name)
	}
	if match == nil || isChecksum {
		return match != nil
	}
	stem := folder + match[1]
	isFirst := !p.seen[stem]
	p.seen[stem] = true
	return isFirst
}
