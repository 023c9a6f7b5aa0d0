package codec

import (
	"fmt"
	"sync"

	"github.com/docker/go-units"
)

// A window is the recent text that a decoder keeps, for later data to refer to.
// usualWindow is enough for zstd up to -19 and for xz up to -6.
const usualWindow = 8 << 20

// poolFor returns no pool for a decoder with a large window. A pool would keep it
// alive beside the next one, or give it to a reader with a small budget.
func poolFor(window int64, shared *sync.Pool) *sync.Pool {
	if window > usualWindow {
		return nil
	}
	return shared
}

func errWindow(limit int64) error {
	return fmt.Errorf("it asks for a window of more than the %s set aside at its start: "+
		"if it was joined from several files, read those one by one", units.BytesSize(float64(limit)))
}
