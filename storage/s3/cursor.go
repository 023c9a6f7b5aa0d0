package s3

import (
	"io"
	"time"
)

// A cursor is a run of reads, each of which began where the one before ended.
type cursor struct {
	start, offset int64
	body          io.ReadCloser // of the bytes from offset to end, or nil
	end           int64
	cancel        func()
}

// reaches reports whether the byte at offset is soon to come.
func (c *cursor) reaches(offset int64) bool {
	return c.body != nil && c.offset <= offset && offset < min(c.end, c.offset+smallRead)
}

// skipTo passes over bytes that are on their way, unless they take longer than limit.
func (c *cursor) skipTo(offset int64, limit time.Duration) {
	defer time.AfterFunc(limit, c.cancel).Stop()
	skipped, _ := io.CopyN(io.Discard, c.body, offset-c.offset)
	c.offset += skipped
}

func (c *cursor) hangUp() {
	if c.body == nil {
		return
	}
	if c.reaches(c.end - 1) { // a connection serves again only if its answer was read
		c.skipTo(c.end, 50*time.Millisecond)
	}
	_ = c.body.Close()
	c.cancel()
	c.body = nil
}
