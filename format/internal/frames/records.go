package frames

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/docker/go-units"

	"example.com/tuskless/input"
)

var errCutShort = errors.New("the file is cut short, or a length in it is damaged")

// Records returns the Read of an [input.FileFormat]. Any error but a bad record's is
// final, since nothing after damage can be trusted to be a frame.
func Records[K, V any](open func(*input.Stream) (func() (K, V, error), error)) func(*input.Stream) func() (K, V, error) {
	return func(in *input.Stream) func() (K, V, error) {
		next, err := open(in)
		return func() (key K, value V, _ error) {
			if _, bad := errors.AsType[*input.BadRecordError](err); err == nil || bad {
				key, value, err = next()
			}
			return key, value, Explain(err)
		}
	}
}

// Explain puts [io.ErrUnexpectedEOF] in plain words.
func Explain(err error) error {
	if err == io.ErrUnexpectedEOF { //nolint:errorlint // a wrapped one is a store's failure
		return errCutShort
	}
	return err
}

// MaxRecord returns the size of the largest record, which is 1 GiB if there is no budget.
func MaxRecord(env input.Env) int { return cmp.Or(env.MaxRecord, 1<<30) }

// TooLarge returns the error for something of more than limit bytes.
func TooLarge(what string, limit int) error {
	return fmt.Errorf("%w: %s takes more than %s: raise --memory, unless the file is damaged",
		input.ErrRecordTooLarge, what, units.BytesSize(float64(limit)))
}
