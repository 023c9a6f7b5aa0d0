package fsshell

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyALongCopyShowsProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		m := &meter{file: io.Discard, terminal: &terminal, name: "a", began: time.Now()}
		for range 4 {
			time.Sleep(time.Second / 2)
			_, _ = m.Write(make([]byte, 100))
		}
		m.clear()
		want := eraseLine + `"a": 200B, 200B/s` + eraseLine + `"a": 400B, 200B/s` + eraseLine
		if got := terminal.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
