package faultyfs

import (
	"cmp"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"

	"example.com/tuskless/storage"
)

// A faultyFile is an open file of an [FS]. It has the parts that its use needs.
type faultyFile struct {
	faulty  *FS
	path    string
	scratch bool
	reader  io.ReaderAt
	writer  io.Writer
	closer  io.Closer
	stat    func() (storage.Info, error)
}

func (f faultyFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.faulty.try("read", f.path); err != nil {
		return 0, err
	}
	return f.reader.ReadAt(p, offset)
}

func (f faultyFile) Write(p []byte) (int, error) {
	switch f.faulty.fault {
	case ShortWrite:
		if f.faulty.count(len(p) > 0) {
			n, err := f.writer.Write(p[:len(p)/2])
			return n, &fs.PathError{Op: "write", Path: f.path, Err: cmp.Or(err, io.ErrShortWrite)}
		}
	case FlippedBit:
		if f.faulty.count(f.scratch && len(p) > 0) {
			bit := rand.New(rand.NewPCG(uint64(f.faulty.n), 0)).IntN(8 * len(p))
			p = slices.Clone(p)
			p[bit/8] ^= 1 << (bit % 8)
		}
	default:
		if err := f.faulty.try("write", f.path); err != nil {
			return 0, err
		}
	}
	return f.writer.Write(p)
}

func (f faultyFile) Stat() (storage.Info, error) {
	if err := f.faulty.try("stat", f.path); err != nil {
		return storage.Info{}, err
	}
	return f.stat()
}

// Close closes the file even when it fails, as close(2) does.
func (f faultyFile) Close() error { return cmp.Or(f.faulty.try("close", f.path), f.closer.Close()) }
