package input_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
	"example.com/tuskless/progress"
	"example.com/tuskless/storage"
)

func TestHadoopsRecordsAtEverySplitSize(t *testing.T) {
	short.Skip(t)
	type vector struct {
		Name            string
		Data, Delimiter []byte
		MaxLineLength   int
		Records         []struct {
			Offset int64
			Value  []byte
		}
	}
	codecs := writableCodecs(t)
	for _, v := range vectors[vector](t, "records.jsonl") {
		data := string(v.Data)
		if strings.HasPrefix(data, "\xff\xfe") || strings.HasPrefix(data, "\xfe\xff") {
			continue // Hadoop does not decode UTF-16
		}
		env := envWith(t, map[string]string{"/f": data})
		env.Delimiter, env.MaxLine = string(v.Delimiter), v.MaxLineLength
		var want []record
		for _, r := range v.Records {
			want = append(want, record{r.Offset, string(r.Value)})
		}
		if env.MaxLine > 0 {
			// After a dropped line Hadoop gives that line's offset, not the record's own.
			own, _ := sequentialText(data, env.Settings)
			for i := range want {
				want[i].Offset = own[i].Offset
			}
		}
		for size := range int64(max(len(data), 1)) {
			got, err := readSplits(t.Context(), env, cutEvery(t, env, "/f", size+1))
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s at split size %d: got %#v, %v; want %#v", v.Name, size+1, got, err, want)
			}
		}
		for _, compression := range codecs {
			path := "/f" + compression.Info().Suffix
			check(t, storage.WriteFile(t.Context(), env.Storage, path, []byte(encodedBy(t, compression, data))))
			env.MaxSplit = 24
			if got, err := readText(t.Context(), env, path); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s in %s: got %#v, %v; want %#v", v.Name, path, got, err, want)
			}
		}
	}
}

func compareText(t *testing.T, data string, settings input.Settings, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	env, ways := storeEveryWay(t, data, random)
	env.Settings = settings
	var dropped int64
	env.Count = func(group, name string, amount int64) {
		if (progress.Name{Group: group, Counter: name}) == progress.LongLinesDropped {
			dropped += amount
		}
	}
	want, wantDropped := sequentialText(data, settings)
	if random.IntN(2) == 0 {
		env.MaxRecord = 1
		for _, r := range want {
			env.MaxRecord = max(env.MaxRecord, len(r.Value))
		}
	}
	for _, way := range ways {
		dropped = 0
		format := []input.Format[int64, []byte]{input.Text{}, unblocked{}}[random.IntN(2)]
		got, err := readSplitsAs(t.Context(), format, env, way.splits)
		if want := way.rekey(want); err != nil || !slices.Equal(got, want) || dropped != wantDropped {
			t.Fatalf("%q, %#v, %v:\n got %#v, %d dropped, %v\nwant %#v, %d dropped", data, settings, way.splits, got, dropped, err, want, wantDropped)
		}
	}
}

func TestEveryRecordExactlyOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for seed := range short.Count(uint64(6000)) {
		alphabet := []string{"ab", "aaaab", "ab\r\n", "\r\n", "xxxxxxa\n"}[random.IntN(5)]
		data := []string{"", "", "\ufeff"}[random.IntN(3)] + randomText(random, alphabet, random.IntN(60))
		compareText(t, data, input.Settings{
			Delimiter: randomText(random, alphabet, random.IntN(2)*random.IntN(7)),
			MaxLine:   random.IntN(2) * random.IntN(12),
		}, seed)
	}
}

func FuzzText(f *testing.F) {
	f.Add("a\n\n\nb\r\n", "\n\n", uint8(0), uint64(1))
	f.Add("\ufeffabababa\r", "", uint8(4), uint64(2))
	f.Fuzz(func(t *testing.T, data, delimiter string, maxLine uint8, seed uint64) {
		if isOrdinaryText(data) {
			compareText(t, data, input.Settings{Delimiter: delimiter, MaxLine: int(maxLine)}, seed)
		}
	})
}

func TestALineAtTheCutBelongsToTheEarlierSplit(t *testing.T) {
	env := envWith(t, map[string]string{"/f": "aaa\nbbb\nccc\nddd\n"})
	got, err := readSplits(t.Context(), env, cutEvery(t, env, "/f", 8)[1:])
	if err != nil || !slices.Equal(got, []record{{12, "ddd"}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSplitsReadLittleTwice(t *testing.T) {
	short.Skip(t)
	const size = 1 << 20
	for _, c := range []struct {
		unit, delimiter string
		most            float64
	}{{"a line\r\n", "", 1.1}, {"x", "", 2.2}, {"aaaa", "aaaaaaaa", 2.2}, {"\n", "\n\n", 2.2}, {"<-->", "<-->", 1.1}} {
		data := strings.Repeat(c.unit, size/len(c.unit))
		env := envWith(t, map[string]string{"/f": data})
		watched := &watchedFS{FS: env.Storage}
		env.Storage, env.Delimiter, env.MaxSplit = watched, c.delimiter, 64<<10+1
		got, err := readText(t.Context(), env, "/f")
		if err != nil || !slices.Equal(got, sequentialLines(data, c.delimiter)) || float64(watched.read) > c.most*size {
			t.Errorf("%q: read %d bytes for %d records, %v", c.unit, watched.read, len(got), err)
		}
	}
}

func TestEncodedFilesGiveTheSameRecords(t *testing.T) {
	const text, little, big = "é\r\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00", "\xfe\xff\x00\xe9\x00\r\x00\n\x00b"
	files := map[string]string{
		"/plain": text, "/little": little, "/big": big, "/little.gz": gzipped(t, little),
		"/a.GZ": gzipped(t, text), "/bare": gzipped(t, text), "/joined.txt": gzipped(t, text[:3]) + gzipped(t, text[3:]),
	}
	env := envWith(t, files)
	for name := range files {
		for _, env.MaxSplit = range []int64{0, 2} {
			if got, err := readText(t.Context(), env, name); err != nil || !slices.Equal(got, []record{{0, "é"}, {4, "b"}}) {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		}
	}
}

func TestOddFiles(t *testing.T) {
	once := gzipped(t, "one\n")
	env := envWith(t, map[string]string{
		"/le": "\xff\xfe\x00\x00a\x00\x00\x00", "/be.gz": gzipped(t, "\x00\x00\xfe\xff\x00\x00\x00a"),
		"/twice.gz": gzipped(t, once), "/a.snappy.gz": gzipped(t, "\x00\x00\x00\x01"),
		"/empty/a.gz": "", "/empty/a.bz2": "", "/empty/a.deflate": "", "/empty/a.xz": "",
	})
	for name, want := range map[string]string{"/le": "UTF-32", "/be.gz": "UTF-32", "/twice.gz": "twice", "/a.snappy.gz": "snappy inside gzip"} {
		_, err := readText(t.Context(), env, name)
		wantError(t, err, name, want)
	}
	if records, err := readText(t.Context(), env, "/empty"); len(records) > 0 || err != nil {
		t.Errorf("empty files give %v, %v", records, err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	whole := gzipped(t, "one\ntwo\n")
	env := envWith(t, map[string]string{"/cut.gz": whole[:20], "/head.gz": whole[:5], "/junk.gz": whole + "x", "/text.gz": "text\n", "/ok.gz": whole})
	for name, want := range map[string]string{
		"/cut.gz": "offset 20: it is cut short", "/head.gz": "offset 5", "/junk.gz": fmt.Sprint("offset ", len(whole)), "/text.gz": "lacks its signature",
	} {
		_, err := readText(t.Context(), env, name)
		wantError(t, err, name, want)
	}
	_, err := readSplits(t.Context(), env, cutEvery(t, env, "/ok.gz", 10))
	wantError(t, err, "/ok.gz", "read whole")
}

func TestARecordOverTheBudgetIsRefusedEarly(t *testing.T) {
	for _, length := range []int{1001, 4 << 20} {
		env := envWith(t, map[string]string{"/f": "short\n" + strings.Repeat("x", length) + "\n"})
		watched := &watchedFS{FS: env.Storage}
		env.Storage, env.MaxRecord = watched, 1000
		_, err := readText(t.Context(), env, "/f")
		wantError(t, err, "/f", "offset 6", "1000 bytes", "--memory")
		if !errors.Is(err, input.ErrRecordTooLarge) || watched.read > 256<<10 {
			t.Errorf("got %v after %d bytes", err, watched.read)
		}
	}
}

func TestFilesThatChange(t *testing.T) {
	write := func(text string) func(string) error {
		return func(path string) error { return os.WriteFile(path, []byte(text), 0o600) }
	}
	for _, c := range []struct {
		planned string
		change  func(path string) error
		fault   string
	}{
		{"one\ntwo\n", os.Remove, "removed"},
		{"one\ntwo\n", write("one\n"), "cut short"},
		{"one\ntwo\n", write("other and longer\n"), "rewritten"},
		{"one\ntwo\n", func(path string) error { return cmp.Or(write("one\ntwo\n")(path+"2"), os.Rename(path+"2", path)) }, "replaced"},
		{"one\ntwo\n", write("one\ntwo\nthree\n"), ""},
		{gzipped(t, "one\ntw"), write(gzipped(t, "one\ntw") + gzipped(t, "o\n")), "still being written"},
		{gzipped(t, "one\ntwo\n"), write(gzipped(t, "one\ntwo\n") + gzipped(t, "three\n")), ""},
		{"one\ntw", write("one\ntwo\nthree\n"), ""},
		{"one\ntwo\r", write("one\ntwo\r\nthree\n"), ""},
	} {
		for _, size := range []int64{0, 1, 3} {
			path := filepath.Join(t.TempDir(), "log")
			check(t, write(c.planned)(path))
			env := input.Env{Storage: storage.Local{}, Settings: input.Settings{MaxSplit: size}}
			splits, err := input.Text{}.Splits(t.Context(), env, []string{path})
			check(t, cmp.Or(err, c.change(path)))
			got, err := readSplits(t.Context(), env, splits)
			if c.fault != "" {
				wantError(t, err, input.ErrChanged.Error(), path+" was "+c.fault)
			} else if err != nil || !slices.Equal(got, []record{{0, "one"}, {4, "two"}}) {
				t.Errorf("%q grew, at split size %d: got %v, %v", c.planned, size, got, err)
			}
		}
	}
}

func TestATinyFileThatGrewEndsOnAWholeRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	check(t, os.WriteFile(path, []byte("o"), 0o600))
	env := input.Env{Storage: storage.Local{}}
	splits := cutEvery(t, env, path, 100)
	check(t, os.WriteFile(path, []byte("one\ntwo\n"), 0o600))
	if got, err := readSplits(t.Context(), env, splits); err != nil || !slices.Equal(got, []record{{0, "one"}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAFileCutShortWhileItIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	check(t, os.WriteFile(path, []byte(strings.Repeat("one", 1000)), 0o600))
	env := input.Env{Storage: storage.Local{}}
	reader, err := input.Text{}.Open(t.Context(), env, cutEvery(t, env, path, 10_000)[0])
	check(t, cmp.Or(err, os.Truncate(path, 2)))
	_, _, err = reader.Next()
	wantError(t, err, path+" was cut short")
	wantError(t, reader.Close(), path+" was cut short")
}

func TestRecordsCostNoAllocation(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n", "<>"} {
		env := envWith(t, map[string]string{"/f": strings.Repeat("a line"+ending, 100_000)})
		format := input.Text{Delimiter: strings.Trim(ending, "\r\n")}
		reader, err := format.Open(t.Context(), env, cutEvery(t, env, "/f", 1<<30)[0])
		check(t, err)
		if n := testing.AllocsPerRun(90_000, func() { _, _, err = reader.Next() }); n > 0 || err != nil {
			t.Errorf("%q: %v allocations for each record, %v", ending, n, err)
		}
		check(t, reader.Close())
	}
}

func benchmarkText(b *testing.B, files, lines int, ending string) {
	random, folder := rand.New(rand.NewPCG(3, 3)), b.TempDir()
	var text []byte
	for range lines {
		text = append(text, strings.Repeat("x", 20+random.IntN(100))+ending...)
	}
	for i := range files {
		check(b, os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), text, 0o600))
	}
	env := input.Env{Storage: storage.Local{}}
	b.SetBytes(int64(files * len(text)))
	for b.Loop() {
		splits, err := input.Text{}.Splits(b.Context(), env, []string{folder})
		check(b, err)
		for _, split := range splits {
			reader, err := input.Text{}.Open(b.Context(), env, split)
			check(b, err)
			for err == nil {
				_, _, err = reader.Next()
			}
			check(b, reader.Close())
		}
	}
}

func BenchmarkTextLF(b *testing.B)         { benchmarkText(b, 1, 1_000_000, "\n") }
func BenchmarkTextCRLF(b *testing.B)       { benchmarkText(b, 1, 1_000_000, "\r\n") }
func BenchmarkTextSmallFiles(b *testing.B) { benchmarkText(b, 10_000, 50, "\n") }
