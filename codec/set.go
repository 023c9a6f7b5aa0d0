package codec

import (
	"fmt"
	"slices"
	"strings"
	"sync"
)

// A Set is a program's own codecs, followed by the built-in ones. The nil Set
// has the built-in ones alone.
type Set []Codec

// builtIn describes the built-in codecs once, since every input file is tried against them.
var builtIn = sync.OnceValues(func() (codecs []Codec, infos []Info) {
	codecs = []Codec{Gzip{}, Deflate{}, Bzip2{}, Zstd{}, Snappy{}, LZ4{}, XZ{}, snappyFrames{}, lz4Frames{}}
	for _, codec := range codecs {
		infos = append(infos, codec.Info())
	}
	return codecs, infos
})

func (s Set) all() []Codec {
	codecs, _ := builtIn()
	return slices.Concat([]Codec(s), codecs)
}

func (s Set) find(matches func(Info) bool) Codec {
	for _, codec := range s {
		if matches(codec.Info()) {
			return codec
		}
	}
	codecs, infos := builtIn()
	if i := slices.IndexFunc(infos, matches); i >= 0 {
		return codecs[i]
	}
	return nil
}

// ByName finds a codec by its name or its Hadoop class, with or without the
// package, in any case.
func (s Set) ByName(name string) (Codec, error) {
	isClass := func(class string) bool {
		return strings.EqualFold(name, class) || strings.EqualFold(name, class[strings.LastIndex(class, ".")+1:])
	}
	var known []string
	for _, codec := range s.all() {
		info := codec.Info()
		if strings.EqualFold(name, info.Name) || slices.ContainsFunc(info.Classes, isClass) {
			return codec, nil
		}
		known = append(known, info.Name)
	}
	return nil, fmt.Errorf("unknown codec %q: use one of %s", name, strings.Join(known, ", "))
}

// BySuffix returns the codec whose suffix, in any case, ends path, or nil.
func (s Set) BySuffix(path string) Codec {
	return s.find(func(info Info) bool { return hasSuffix(path, info.Suffix) })
}

func hasPrefix(head []byte, magic string) bool {
	return len(head) >= len(magic) && string(head[:len(magic)]) == magic
}

func hasSuffix(path, suffix string) bool {
	at := len(path) - len(suffix)
	return suffix != "" && at >= 0 && strings.EqualFold(path[at:], suffix)
}

// Detect returns the codec of the file that starts with head, sized for that
// file, or nil if it is empty or not compressed. A signature outranks a suffix. A suffix
// without its codec's signature is an error, and so is a well-known compression
// that the set cannot read, such as LZO or Brotli.
func (s Set) Detect(path string, head []byte) (Codec, error) {
	found, err := s.identify(path, head)
	if found != nil && found.Info().SizedFor != nil {
		found = found.Info().SizedFor(head)
	}
	return found, err
}

func (s Set) identify(path string, head []byte) (Codec, error) {
	if len(head) == 0 {
		return nil, nil
	}
	signed := func(info Info) bool { return info.Signature != nil && info.Signature(head) }
	if codec := s.find(func(info Info) bool { return hasSuffix(path, info.Suffix) && signed(info) }); codec != nil {
		return codec, nil
	}
	if codec := s.find(signed); codec != nil {
		return codec, nil
	}
	named := s.BySuffix(path)
	if named != nil && named.Info().Signature == nil {
		return named, nil
	}
	if err := refuseForeign(path, head); err != nil || named == nil {
		return nil, err
	}
	info := named.Info()
	return nil, fmt.Errorf("%s is named as %s data but lacks its signature at offset 0: if it is not compressed, remove %s from its name",
		path, info.Name, info.Suffix)
}
