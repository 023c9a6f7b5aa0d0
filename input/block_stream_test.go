package input_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/codec"
	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/storage"
)

func planAndRead(ctx context.Context, format input.Format[int64, []byte], env input.Env, path string) ([]record, error) {
	splits, err := format.Splits(ctx, env, []string{path})
	if err != nil {
		return nil, err
	}
	return readSplitsAs(ctx, format, env, splits)
}

func sameValues(a, b []record) bool {
	return slices.EqualFunc(a, b, func(a, b record) bool { return a.Value == b.Value })
}

func writableCodecs(t testing.TB) (all []codec.Codec) {
	for _, name := range []string{"gzip", "deflate", "bzip2", "zstd", "snappy", "lz4"} {
		compression, err := codec.Set{}.ByName(name)
		check(t, err)
		all = append(all, compression)
	}
	return all
}

func usersLines(text bool) input.Format[int64, []byte] {
	return input.FileFormat[int64, []byte]{
		Splittable: input.Always, Text: text,
		Read: func(in *input.Stream) func() (int64, []byte, error) { return in.Lines().Next },
	}
}

func TestOnlyTextFormatsCutBlocks(t *testing.T) {
	const text = "one\ntwo\nthree\nfour\n"
	env, _ := tinyEnv(t, text, 3)
	want, err := readText(t.Context(), env, "/f.tiny")
	check(t, err)
	env.MaxSplit = 10
	for _, isText := range []bool{false, true} {
		splits, err := usersLines(isText).Splits(t.Context(), env, []string{"/f.tiny"})
		check(t, err)
		got, err := readSplitsAs(t.Context(), usersLines(isText), env, splits)
		if err != nil || !slices.Equal(got, want) || len(splits) > 1 != isText || splits[len(splits)-1].Memory != 1234 {
			t.Errorf("Text %v: got %v, %v from %v", isText, got, err, splits)
		}
	}
	if got, err := planAndRead(t.Context(), rawBytes(), env, "/f.tiny"); err != nil || !slices.Equal(got, []record{{0, text}}) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = readSplitsAs(t.Context(), rawBytes(), env, cutEvery(t, env, "/f.tiny", 10))
	wantError(t, err, "/f.tiny", "only with Lines")
}

// rawBytes is a format whose one record is all that a stream gives.
func rawBytes() input.Format[int64, []byte] {
	return input.FileFormat[int64, []byte]{Read: func(in *input.Stream) func() (int64, []byte, error) {
		return func() (int64, []byte, error) {
			data, err := io.ReadAll(in)
			if len(data) == 0 && err == nil {
				err = io.EOF
			}
			return 0, data, err
		}
	}}
}

func TestBlocksAreDecodedAFewTimesAtMost(t *testing.T) {
	const blocks, blockSize = 400, 50
	for _, c := range []struct {
		unit   string
		format input.Format[int64, []byte]
		most   float64
	}{
		{"line\n", input.Text{}, 1.2}, {"x", input.Text{}, 2.2}, {"\n", input.Text{Delimiter: "\n\n"}, 2.2},
		{"<abc>", input.Tagged{Begin: "<a", End: "c>"}, 1.2}, {"x", input.Tagged{Begin: "<", End: ">"}, 2.2}, {"a", input.Tagged{Begin: "aaa", End: "aa"}, 2.2},
	} {
		env, tiny := tinyEnv(t, strings.Repeat(c.unit, blocks*blockSize/len(c.unit)), blockSize)
		_, err := readSplitsAs(t.Context(), c.format, env, cutEvery(t, env, "/f.tiny", 1000))
		if err != nil || float64(tiny.decoded) > c.most*blocks {
			t.Errorf("%q as %+v: %d blocks decoded, %v", c.unit, c.format, tiny.decoded, err)
		}
	}
}

func TestDamagedBlocksFailAtAnyCut(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for range short.Count(1500) {
		// The text is longer than the head, which the first split reads in any case.
		text := strings.Repeat("-", codec.HeadSize) + strings.Repeat(randomText(random, "xx\n", random.IntN(6))+"<x>", 8)
		sizes := []int{codec.HeadSize}
		packed, _ := packTiny(text, func() int { sizes = append(sizes, random.IntN(6)); return sizes[len(sizes)-2] })
		at := 2*codec.HeadSize + random.IntN(len(packed)-2*codec.HeadSize)
		damaged := []string{packed[:at], packed[:at] + "?" + packed[at+1:], packed + "?"}[random.IntN(3)]
		env := envWith(t, map[string]string{"/f.tiny": damaged})
		env.Codecs = codec.Set{&tinyBlocks{random: random}}
		splits := cutAtRandom(t, env, "/f.tiny", random, 100)
		format := []input.Format[int64, []byte]{input.Text{}, input.Text{Delimiter: "xx"}, input.Tagged{Begin: "<", End: ">"}}[random.IntN(3)]
		_, err := readSplitsAs(t.Context(), format, env, splits)
		if !errors.As(err, new(*codec.Error)) || !strings.Contains(err.Error(), "/f.tiny") {
			t.Fatalf("%q as %+v in %v: got %v", damaged, format, splits, err)
		}
	}
}

func TestOrdinaryFilesInEveryCodec(t *testing.T) {
	texts := map[string][]string{
		"<é>\n<b>\n": nil, "<é>\r\n<b>": nil, "\ufeff<é>\r\n<b>\r\n": nil,
		"\xff\xfe<\x00\xe9\x00>\x00\r\x00\n\x00<\x00b\x00>\x00": nil, "\xfe\xff\x00<\x00\xe9\x00>\x00\n\x00<\x00b\x00>": nil,
		"": {}, "\ufeff": {}, "\xff\xfe": {},
	}
	for text, none := range texts {
		want := []record{{0, "<é>"}, {0, "<b>"}}
		if none != nil {
			want = nil
		}
		files := map[string]string{"/a b:[1]": text}
		files["/f.tiny"], _ = packTiny(text, func() int { return 1 })
		for _, compression := range writableCodecs(t) {
			files["/f"+strings.ToUpper(compression.Info().Suffix)] = encodedBy(t, compression, text)
		}
		env := envWith(t, files)
		env.Codecs = codec.Set{new(tinyBlocks)}
		for path := range files {
			for _, format := range []input.Format[int64, []byte]{input.Text{}, input.Tagged{Begin: "<", End: ">"}} {
				for _, env.MaxSplit = range []int64{0, 5} {
					if got, err := planAndRead(t.Context(), format, env, path); err != nil || !sameValues(got, want) {
						t.Errorf("%q in %s as %T: got %v, %v", text, path, format, got, err)
					}
				}
			}
		}
	}
}

func TestRandomTextInEveryCodec(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, compression := range writableCodecs(t) {
		for range 10 {
			text, path, stored := randomText(random, "aab\r\n", 1+random.IntN(300)), "/f"+compression.Info().Suffix, ""
			for stream := range slices.Chunk([]byte(text), 20+random.IntN(100)) {
				stored += encodedBy(t, compression, string(stream))
			}
			env := envWith(t, map[string]string{path: stored})
			env.Storage = &watchedFS{FS: env.Storage, random: random}
			env.Delimiter, env.MaxSplit = randomText(random, "aab", random.IntN(4)), 10+random.Int64N(100)
			if got, err := readText(t.Context(), env, path); err != nil || !sameValues(got, sequentialLines(text, env.Delimiter)) {
				t.Fatalf("%q in %s, %+v: got %v, %v", text, path, env.Settings, got, err)
			}
		}
	}
}

// blockOffsets returns where the blocks of a bzip2 or BGZF file start.
func blockOffsets(t *testing.T, stored string) (offsets []int64) {
	compression, err := codec.Set{}.Detect("", []byte(stored))
	check(t, err)
	blocks, err := compression.(codec.Splittable).Blocks(strings.NewReader(stored), int64(len(stored)), 0)
	check(t, err)
	for {
		block, err := blocks.Next(1 << 62)
		if errors.Is(err, io.EOF) {
			check(t, blocks.Close())
			return offsets
		}
		check(t, err)
		offsets = append(offsets, block.Offset)
	}
}

func TestCutsAroundEveryBlockMarker(t *testing.T) {
	streams := []string{"<a>\r", "\n<b>\n", "", "\n\n<c", "c", strings.Repeat("c", 600) + ">\n", "\n<d>\r\n\n", "<e>"}
	var bzip2, bgzf string
	for _, stream := range streams {
		bzip2, bgzf = bzip2+encodedBy(t, codec.Bzip2{}, stream), bgzf+bgzfBlock(t, stream)
	}
	text := strings.Join(streams, "")
	for _, stored := range []string{bzip2, bgzf + bgzfBlock(t, "")} {
		env := envWith(t, map[string]string{"/f": stored})
		whole := cutEvery(t, env, "/f", 1<<40)[0]
		for format, values := range map[input.Format[int64, []byte]][]record{
			input.Text{}: sequentialLines(text, ""), input.Text{Delimiter: "\n\n"}: sequentialLines(text, "\n\n"),
			input.Tagged{Begin: "<", End: ">"}: sequentialTags(text, "<", ">").records,
		} {
			want, err := readSplitsAs(t.Context(), format, env, []input.Split{whole})
			if err != nil || !sameValues(want, values) {
				t.Fatalf("%+v: got %v, %v", format, want, err)
			}
			for i := range want[1:] {
				if want[i].Offset >= want[i+1].Offset {
					t.Fatalf("keys do not increase: %v", want)
				}
			}
			for _, marker := range append(blockOffsets(t, stored), whole.Length-10) {
				for cut := max(marker-5, 0); cut < marker+8; cut++ {
					splits := []input.Split{{File: whole.File, Length: cut}, {File: whole.File, Start: cut, Length: whole.Length - cut}}
					if got, err := readSplitsAs(t.Context(), format, env, splits); err != nil || !slices.Equal(got, want) {
						t.Fatalf("%+v in %v: got %v, %v; want %v", format, splits, got, err, want)
					}
				}
			}
		}
	}
}

// bgzfBlock returns a gzip member that has its own size in an extra field.
func bgzfBlock(t *testing.T, text string) string {
	body := gzipped(t, text)[10:]
	size := 18 + len(body) - 1
	return "\x1f\x8b\x08\x04\x00\x00\x00\x00\x00\xff\x06\x00BC\x02\x00" + string([]byte{byte(size), byte(size >> 8)}) + body
}

func TestWholeGzipKeepsBlockGzipWhole(t *testing.T) {
	env := envWith(t, map[string]string{"/f.gz": bgzfBlock(t, "one\nt") + bgzfBlock(t, "wo\nthree\n") + bgzfBlock(t, "")})
	env.MaxSplit = 20
	for _, env.WholeGzip = range []bool{false, true} {
		splits, err := input.Text{}.Splits(t.Context(), env, []string{"/f.gz"})
		check(t, err)
		got, err := readSplits(t.Context(), env, splits)
		want := []record{{0, "one"}, {4, "two"}, {8, "three"}}
		if err != nil || !sameValues(got, want) || len(splits) == 1 != env.WholeGzip || env.WholeGzip && !slices.Equal(got, want) {
			t.Errorf("WholeGzip %v: got %v, %v from %v", env.WholeGzip, got, err, splits)
		}
	}
}

func TestCompressedFilesAreCutFiner(t *testing.T) {
	env, _ := tinyEnv(t, strings.Repeat("line\n", 450), 25) // 5 KB stored
	check(t, storage.WriteFile(t.Context(), env.Storage, "/plain", bytes.Repeat([]byte("line\n"), 1000)))
	for settings, want := range map[input.Settings]string{
		{Maps: 16, MinSplit: 1000}: "[5 8]", {Maps: 64, MinSplit: 4000}: "[2 5]", {Maps: 1, MinSplit: 1000, BlockSize: 100}: "[5 5]",
	} {
		env.Settings = settings
		var counts []int
		for _, path := range []string{"/plain", "/f.tiny"} {
			splits, err := input.Text{}.Splits(t.Context(), env, []string{path})
			check(t, err)
			counts = append(counts, len(splits))
		}
		if got := fmt.Sprint(counts); got != want {
			t.Errorf("%+v: got %s splits, want %s", settings, got, want)
		}
	}
}

// Inside one stream, bzip2's markers start at any bit.
func TestCutsInsideOneBzip2Stream(t *testing.T) {
	short.Skip(t)
	text := strings.Repeat(randomText(rand.New(rand.NewPCG(7, 7)), "abcdefghijklmnopqrstuvwxyz\r\n", 2001), 110)
	stored := encodedBy(t, codec.Bzip2{Level: 1}, text)
	env := envWith(t, map[string]string{"/f": stored})
	want, err := readText(t.Context(), env, "/f")
	markers, whole := blockOffsets(t, stored), cutEvery(t, env, "/f", 1<<40)[0]
	if err != nil || !sameValues(want, sequentialLines(text, "")) || len(markers) < 3 {
		t.Fatalf("got %d records from %d blocks, %v", len(want), len(markers), err)
	}
	for distance := int64(-3); distance < 8; distance++ {
		var splits []input.Split
		rest := whole
		for _, marker := range markers {
			cut := marker + distance
			splits = append(splits, input.Split{File: whole.File, Start: rest.Start, Length: cut - rest.Start})
			rest.Start, rest.Length = cut, whole.Length-cut
		}
		if got, err := readSplits(t.Context(), env, append(splits, rest)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%v: got %d records, %v", splits, len(got), err)
		}
	}
}

func TestDamageInBzip2AndBlockGzipIsNeverSilent(t *testing.T) {
	short.Skip(t)
	random := rand.New(rand.NewPCG(8, 8))
	var bzip2, bgzf string
	for _, stream := range []string{strings.Repeat("-", codec.HeadSize), "one\ntw", "o\n", "", "three\nfour"} {
		bzip2, bgzf = bzip2+encodedBy(t, codec.Bzip2{Level: 1}, stream), bgzf+bgzfBlock(t, stream)
	}
	for path, stored := range map[string]string{"/f.bz2": bzip2, "/f.gz": bgzf + bgzfBlock(t, "")} {
		want, err := readText(t.Context(), envWith(t, map[string]string{path: stored}), path)
		check(t, err)
		for at := range len(stored) {
			flipped := []byte(stored)
			flipped[at] ^= 1 << random.IntN(8)
			for _, damaged := range []string{string(flipped), stored[:at+1]} {
				env := envWith(t, map[string]string{path: damaged})
				whole, wholeErr := readText(t.Context(), env, path)
				splits := cutAtRandom(t, env, path, random, 60)
				got, err := readSplits(t.Context(), env, splits)
				if err == nil && (wholeErr != nil || !slices.Equal(got, whole) || len(damaged) == len(stored) && !sameValues(got, want)) {
					t.Errorf("damage at %d of %d in %v: got %d records, but in one split %v", at, len(damaged), splits, len(got), wholeErr)
				}
			}
		}
	}
}
