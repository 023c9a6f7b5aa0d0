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

// CheckReplaceable refuses a folder that holds anything which its job did not
// write. names gives every file at any depth, in order within each folder, and
// spelled as in a manifest. It is read only up to the first such file.
func CheckReplaceable(ctx context.Context, fsys storage.FS, folder string, names iter.Seq2[string, error]) error {
	written, err := readManifest(ctx, fsys, folder)
	if err != nil {
		return err
	}
	success, err := fsys.Stat(ctx, folder+"/"+SuccessName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parts := newPartNames(err == nil && success.Mode.IsRegular())
	for name, err := range names {
		if err != nil {
			return err
		}
		if !written[name] && !parts.accept(name) {
			return Irreplaceable(folder, fmt.Sprintf("it holds %q, which is not part of the earlier output", name))
		}
	}
	return nil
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
