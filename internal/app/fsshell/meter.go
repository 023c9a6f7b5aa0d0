package fsshell

import (
	"fmt"
	"io"
	"time"
)

// A meter shows how much has been written, once that has taken a second.
type meter struct {
	file, terminal io.Writer
	name           string
	began          time.Time
	written        int64
	shownAt        time.Duration
}

const eraseLine = "\r\x1b[K"

func (m *meter) Write(p []byte) (int, error) {
	n, err := m.file.Write(p)
	m.written += int64(n)
	if spent := time.Since(m.began); m.terminal != nil && spent >= m.shownAt+time.Second {
		m.shownAt = spent
		rate := int64(float64(m.written) / spent.Seconds())
		fmt.Fprintf(m.terminal, "%s%.50q: %sB, %sB/s", eraseLine, m.name, humanSize(m.written), humanSize(rate))
	}
	return n, err
}

func (m *meter) clear() {
	if m.shownAt > 0 {
		fmt.Fprint(m.terminal, eraseLine)
	}
}
