package codec

import "io"

// GzipMembers decompresses gzip and tells where each member starts, for a format
// whose records are members. One Read never gives bytes of two. Damage is an [*Error].
type GzipMembers struct {
	reader *reader
	offset int64
	inside bool
}

// Reset starts to read r, which is at the given offset in its file. Call it first.
func (m *GzipMembers) Reset(r io.Reader, offset int64) {
	if m.reader == nil {
		m.reader = idleReader("gzip", &gzipDecoders, newGzipDecoder)
		m.reader.endsBefore = func(*feed) bool { return true }
	}
	m.reader.feed.reset(r, offset)
	m.reader.err, m.offset, m.inside = io.EOF, offset, false
}

// Read implements [io.Reader].
func (m *GzipMembers) Read(p []byte) (n int, err error) {
	r := m.reader
	for n == 0 && len(p) > 0 && err == nil {
		if !m.inside {
			if _, err := r.feed.Peek(1); err != nil {
				return 0, err
			}
			m.offset, m.inside = r.feed.offset(), true
			r.err = r.startStream()
		}
		if n, err = r.Read(p); err == io.EOF {
			m.inside, err = false, nil
		}
	}
	return n, err
}

// Offset returns where in the file the member of the last Read starts.
func (m *GzipMembers) Offset() int64 { return m.offset }

// Close frees the decoder. It does not close the source.
func (m *GzipMembers) Close() error {
	r := m.reader
	if m.reader = nil; r == nil {
		return nil
	}
	return r.Close()
}
