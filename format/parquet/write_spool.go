package parquet

import (
	"example.com/tuskless/storage"
)

const spoolMemory = 128 << 10

// A spool holds bytes until they are read back: a few in memory, more in a scratch file.
// After a failed Write, every Write and ReadAt gives that error.
type spool struct {
	newScratch func() (storage.Scratch, error)
	file       storage.Scratch
	tail       []byte // not yet in file
	size       int64
	err        error
}

func (s *spool) Write(p []byte) (int, error) {
	if len(s.tail)+len(p) > spoolMemory {
		s.flush()
	}
	if len(p) > spoolMemory {
		s.store(p)
	} else {
		s.tail = append(s.tail, p...)
	}
	if s.err != nil {
		return 0, s.err
	}
	s.size += int64(len(p))
	return len(p), nil
}

func (s *spool) flush() {
	s.store(s.tail)
	s.tail = s.tail[:0]
}

func (s *spool) store(p []byte) {
	if s.err == nil && s.file == nil {
		s.file, s.err = s.newScratch()
	}
	if s.err == nil && len(p) > 0 {
		_, s.err = s.file.Write(p)
	}
}

// ReadAt reads bytes that have all been written.
func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.err == nil && s.file == nil {
		return copy(p, s.tail[offset:]), nil
	}
	if s.flush(); s.err != nil {
		return 0, s.err
	}
	return s.file.ReadAt(p, offset)
}

// reset empties the spool and frees its file.
func (s *spool) reset() (err error) {
	if s.file != nil {
		err = s.file.Close()
	}
	s.file, s.tail, s.size = nil, s.tail[:0], 0
	return err
}
