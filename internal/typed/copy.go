package typed

import (
	"example.com/tuskless/internal/engine/task"
	"example.com/tuskless/output"
)

// A Copier writes sorted records as they are, to a flat format. With no code of the user's in
// between, it needs no groups and no guards, which would take a third of the time.
type Copier[K, V any] struct {
	Format      output.Flat[K, V]
	DecodeKey   func([]byte) K
	DecodeValue func([]byte) V
}

const progressEvery = 4096 // records

// Copy writes the stream's current record and all after it. It notes the heaviest keys.
func (c Copier[K, V]) Copy(a *task.Attempt, sorted *task.Stream, to task.Target) (records, keys int64) {
	appendRecord, buffer := c.Format.Appender(to.Part.Settings), to.Buffer
	var key K
	defer func() {
		if recovered := recover(); recovered != nil {
			failOnRefusal(a, key, recovered)
		}
		countOutput(a, records)
	}()
	var repeated []byte // a copy of the key, once it has come often enough to be noted
	heavy := int64(2)
	for more := true; more; keys++ {
		first := records
		for key = c.DecodeKey(sorted.Key()); ; {
			if buffer.Bytes = appendRecord(buffer.Bytes, key, c.DecodeValue(sorted.Value())); buffer.Full() {
				a.Fail(buffer.Flush())
			}
			if records++; records%progressEvery == 0 {
				a.AddMerged(progressEvery)
			}
			if more = a.Proceed() && sorted.Next(); !more || !sorted.SameKey() {
				break
			} else if records-first == heavy-1 {
				repeated = append(repeated[:0], sorted.Key()...)
			}
		}
		if records-first >= heavy {
			heavy = max(a.NoteKey(KeyText(c.DecodeKey(repeated)), records-first), 2)
		}
	}
	a.Fail(sorted.Err())
	return records, keys
}
