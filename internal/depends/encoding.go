package depends

import (
	"compress/gzip"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
)

// A header starts a snapshot's body. The entries follow in order, each by itself,
// so that two large snapshots can be compared in little memory.
type header struct {
	Logs    []string // paths
	TooMany string   // why the entries are not all there, if they are not
}

func encode(h header, entries iter.Seq[entry]) Snapshot {
	hash := sha256.New()
	if h.TooMany != "" {
		fmt.Fprint(hash, rand.Text())
	}
	// Nothing here can fail: the level is valid, and the writer is memory.
	var body strings.Builder
	packer, _ := gzip.NewWriterLevel(&body, gzip.BestSpeed)
	encoder := gob.NewEncoder(packer)
	_ = encoder.Encode(h)
	for e := range entries {
		if _ = encoder.Encode(e); !e.IsInput {
			fmt.Fprintf(hash, "%d %d %s\x00", e.Kind, e.Sum, e.Name)
		}
	}
	_ = packer.Close()
	return Snapshot(fmt.Sprintf("%s%x\n%s", format, hash.Sum(nil), body.String()))
}

func (s Snapshot) body() string { return strings.TrimPrefix(string(s), format+s.Digest()+"\n") }

// isWhole checks the body against gzip's checksum.
func (s Snapshot) isWhole() bool {
	unpacker, err := gzip.NewReader(strings.NewReader(s.body()))
	if err == nil {
		_, err = io.Copy(io.Discard, unpacker)
	}
	return err == nil
}

// A reader gives a snapshot's entries, but for those of its header's logs.
type reader struct {
	header
	decoder *gob.Decoder
}

// read is for a snapshot that is whole.
func (s Snapshot) read() *reader {
	unpacker, _ := gzip.NewReader(strings.NewReader(s.body()))
	r := &reader{decoder: gob.NewDecoder(unpacker)}
	_ = r.decoder.Decode(&r.header)
	return r
}

func (r *reader) next() (entry, bool) {
	for {
		var e entry
		if err := r.decoder.Decode(&e); err != nil || e.Kind <= namedFile || !slices.Contains(r.Logs, e.Name) {
			return e, err == nil
		}
	}
}

func (r *reader) all(yield func(entry) bool) {
	for e, ok := r.next(); ok && yield(e); {
		e, ok = r.next()
	}
}
