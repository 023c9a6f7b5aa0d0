package typed

import "example.com/tuskless/internal/engine/task"

// CopyFolded is like [Copier.Copy], but writes one record for each key. DecodeValue must borrow nothing.
func (c Copier[K, V]) CopyFolded(a *task.Attempt, sorted *task.Stream, to task.Target, fold func(a, b V) V) (records, keys int64) {
	appendRecord, buffer := c.Format.Appender(to.Part.Settings), to.Buffer
	var key K
	defer func() {
		if recovered := recover(); recovered != nil {
			failOnRefusal(a, key, recovered)
		}
		countOutput(a, keys)
	}()
	var held []byte // the stream has left a key by the time that its value is known
	for more := true; more; keys++ {
		held = append(held[:0], sorted.Key()...)
		value := c.DecodeValue(sorted.Value())
		for {
			if records++; records%progressEvery == 0 {
				a.AddMerged(progressEvery)
			}
			if more = a.Proceed() && sorted.Next(); !more || !sorted.SameKey() {
				break
			}
			value = fold(value, c.DecodeValue(sorted.Value()))
		}
		key = c.DecodeKey(held)
		if buffer.Bytes = appendRecord(buffer.Bytes, key, value); buffer.Full() {
			a.Fail(buffer.Flush())
		}
	}
	a.Fail(sorted.Err())
	return records, keys
}
