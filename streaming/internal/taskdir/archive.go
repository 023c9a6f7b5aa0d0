package taskdir

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

// Limits on one archive. It may unpack to mostGrowth times its size, but always
// to leastRoom and never past mostRoom.
const (
	mostEntries = 1_000_000
	mostGrowth  = 200
	leastRoom   = 1 << 30
	mostRoom    = 64 << 30
	longestName = 4096
)

// IsArchive reports whether a file of this name can be unpacked.
func IsArchive(name string) bool { return readerFor(name) != nil }

func readerFor(name string) func(*unpacker, *os.File, int64) error {
	name = strings.ToLower(name)
	switch suffix := path.Ext(name); {
	case suffix == ".zip", suffix == ".jar":
		return (*unpacker).readZip
	case suffix == ".tar":
		return func(u *unpacker, file *os.File, _ int64) error { return u.readTar(bufio.NewReader(file)) }
	case suffix == ".tgz", strings.HasSuffix(name, ".tar.gz"):
		return (*unpacker).readGzippedTar
	}
	return nil
}

// An unpacker writes an archive's entries into a folder. Links may lead anywhere,
// as a venv's do, but the [os.Root] lets nothing be written through such a link.
type unpacker struct {
	ctx         context.Context
	root        *os.Root
	folders     map[string]bool
	entries     int
	size, limit int64
}

// A member is an entry of either kind of archive.
type member struct {
	name     string
	mode     fs.FileMode
	link     string // the target of a symbolic link, or else of a hard one
	modified time.Time
	content  io.Reader
}

func unpack(ctx context.Context, archive, folder string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	u := &unpacker{ctx: ctx, root: root, folders: map[string]bool{".": true}, limit: min(max(mostGrowth*info.Size(), leastRoom), mostRoom)}
	return readerFor(archive)(u, file, info.Size())
}

func (u *unpacker) readZip(file *os.File, size int64) error {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return err
	}
	for _, entry := range archive.File { // whose reader holds it to its stated size
		if err := u.admit(int64(min(entry.UncompressedSize64, mostRoom+1))); err != nil {
			return err
		}
	}
	for _, entry := range archive.File {
		if err := u.placeZipped(entry); err != nil {
			return fmt.Errorf("entry %.200q: %w", entry.Name, err)
		}
	}
	return nil
}

func (u *unpacker) placeZipped(entry *zip.File) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	m := member{name: entry.Name, mode: entry.Mode(), modified: entry.Modified, content: content}
	if m.mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(io.LimitReader(content, longestName+1))
		if err != nil {
			return err
		}
		m.link = string(target)
	}
	return u.place(m)
}

func (u *unpacker) readGzippedTar(file *os.File, _ int64) error {
	stream, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	if err := u.readTar(stream); err != nil {
		return err
	}
	// The checksum comes after tar's padding. Some writers pad the gzip stream too.
	if _, err = io.Copy(io.Discard, io.LimitReader(stream, leastRoom)); errors.Is(err, gzip.ErrHeader) {
		return nil
	}
	return err
}

func (u *unpacker) readTar(stream io.Reader) error {
	const blockSize = 512
	counted := &io.LimitedReader{R: stream, N: blockSize << 50}
	for archive := tar.NewReader(counted); ; {
		h, err := archive.Next()
		switch {
		case err == io.EOF && counted.N%blockSize != 0: // the library takes a cut in a file's padding for the end
			return io.ErrUnexpectedEOF
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		}
		if err := u.admit(h.Size); err != nil {
			return err
		}
		if h.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		if err := u.place(member{h.Name, h.FileInfo().Mode(), h.Linkname, h.ModTime, archive}); err != nil {
			return fmt.Errorf("entry %.200q: %w", h.Name, err)
		}
	}
}

// admit counts an entry against the limits, before any of it is written.
func (u *unpacker) admit(size int64) error {
	if u.entries++; u.entries > mostEntries {
		return fmt.Errorf("it has over %d entries", mostEntries)
	}
	if size > u.limit-u.size {
		return fmt.Errorf("it unpacks to over %d MiB, the limit for an archive of its size", u.limit>>20)
	}
	u.size += max(size, 0)
	return u.ctx.Err()
}

func (u *unpacker) place(m member) error {
	name := path.Clean(m.name)
	switch {
	case !filepath.IsLocal(name):
		return errors.New("it would land outside the archive's folder")
	case len(name) > longestName:
		return errors.New("its name is too long")
	case m.mode.IsDir():
		return u.makeFolder(name)
	}
	if err := u.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	err := u.create(name, m)
	if errors.Is(err, fs.ErrExist) && u.root.Remove(name) == nil { // the last entry of a name wins
		err = u.create(name, m)
	}
	return err
}

func (u *unpacker) create(name string, m member) error {
	switch {
	case m.mode&fs.ModeSymlink != 0:
		return u.root.Symlink(m.link, name)
	case m.link != "":
		return u.root.Link(m.link, name)
	case !m.mode.IsRegular():
		return errors.New("it is not a file, folder or link")
	}
	// As on a cluster, every file may be run, and none changed: tasks share them.
	if err := writeProgram(u.root.OpenFile, name, 0o500, cancellable{u.ctx, m.content}); err != nil {
		return err
	}
	return u.root.Chtimes(name, time.Time{}, m.modified) // which Python's caches depend on
}

func (u *unpacker) makeFolder(name string) error {
	if u.folders[name] {
		return nil
	}
	if err := u.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	if u.folders[name] = true; len(u.folders) > mostEntries {
		return fmt.Errorf("the archive has over %d folders", mostEntries)
	}
	if err := u.root.Mkdir(name, 0o700); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// A cancellable is a reader that ends with its context.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.Reader.Read(p)
}
