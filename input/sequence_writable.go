package input

import (
	"fmt"

	"example.com/tuskless/internal/hadoop/writable"
)

// A Writable is a key or value of a [SequenceFile] as it is stored, whatever
// its class. Use it to decode a class of your own, or to copy records unchanged.
type Writable struct {
	Class string // in full, such as "org.apache.hadoop.io.Text"
	Data  []byte // what the class's write method gave
}

// Payload returns the bytes that a Text, BytesWritable or TypedBytesWritable
// holds, without their length. For anything else ok is false.
func (w Writable) Payload() (payload []byte, ok bool) {
	class := writable.ByName(w.Class)
	if !class.HoldsBytes() || class.Check(w.Data) != nil {
		return nil, false
	}
	return class.Payload(w.Data), true
}

// AppendText appends what [SequenceFileAsText] gives for w. It implements
// [encoding.TextAppender].
func (w Writable) AppendText(dst []byte) ([]byte, error) {
	class := writable.ByName(w.Class)
	if !class.HasText() {
		return dst, noTextForm(w.Class)
	}
	if err := class.Check(w.Data); err != nil {
		return dst, err
	}
	return class.AppendText(dst, w.Data), nil
}

func noTextForm(class string) error {
	return fmt.Errorf("the class %q has no text form without Java: read it as an input.Writable in a Go job", class)
}
