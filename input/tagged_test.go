package input_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless/input"
	"example.com/tuskless/internal/testkit/short"
)

type tagReading struct {
	records  []record
	unclosed bool // whether the last record is
}

// sequentialTags is the reference for the tagged format.
func sequentialTags(data, begin, end string) (all tagReading) {
	for rest := data; ; {
		_, after, found := strings.Cut(rest, begin)
		if !found {
			return all
		}
		body, next, closed := strings.Cut(after, end)
		all.records = append(all.records, record{int64(len(data) - len(after) - len(begin)), begin + body + end})
		rest, all.unclosed = next, !closed
	}
}

func compareTags(t *testing.T, data string, format input.Tagged, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	env, ways := storeEveryWay(t, data, random)
	all := sequentialTags(data, format.Begin, format.End)
	if random.IntN(2) == 0 {
		env.MaxRecord = 1
		for _, r := range all.records {
			env.MaxRecord = max(env.MaxRecord, len(r.Value))
		}
	}
	for _, way := range ways {
		got, err := readSplitsAs(t.Context(), format, env, way.splits)
		want := way.rekey(all.records)
		if last := len(want) - 1; all.unclosed {
			wantError(t, err, "/f", "ends with no", fmt.Sprint("offset ", want[last].Offset))
			want, err = want[:last], nil
		}
		if err != nil || !slices.Equal(got, want) || t.Failed() {
			t.Fatalf("%q, %q, %v:\n got %#v, %v\nwant %#v", data, format, way.splits, got, err, want)
		}
	}
}

func TestEveryTaggedRecordExactlyOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	for seed := range short.Count(uint64(4000)) {
		alphabet := []string{"ab", "aaab", "abc", "<>/p"}[random.IntN(4)]
		format := input.Tagged{Begin: randomText(random, alphabet, 1+random.IntN(4)), End: randomText(random, alphabet, 1+random.IntN(4))}
		var data strings.Builder
		for range random.IntN(30) {
			data.WriteString([]string{format.Begin, format.End, "-", randomText(random, alphabet, 2)}[random.IntN(4)])
		}
		compareTags(t, data.String(), format, seed)
	}
}

func FuzzTagged(f *testing.F) {
	f.Add("</p><<p>a<p>b</p></p><p>", "<p>", "</p>", uint64(1))
	f.Add("$$a$$$$$b$$", "$$", "$$", uint64(2))
	f.Fuzz(func(t *testing.T, data, begin, end string, seed uint64) {
		if begin != "" && end != "" && isOrdinaryText(data) {
			compareTags(t, data, input.Tagged{Begin: begin, End: end}, seed)
		}
	})
}

func TestTaggedSplitsShareTheWork(t *testing.T) {
	format := input.Tagged{Begin: "<page>", End: "</page>"}
	data := strings.Repeat("<page>"+strings.Repeat("x", 986)+"</page>\n", 1000)
	env := envWith(t, map[string]string{"/f": data})
	watched := &watchedFS{FS: env.Storage}
	env.Storage = watched
	for _, split := range cutEvery(t, env, "/f", 250_000) {
		if got, err := readSplitsAs(t.Context(), format, env, []input.Split{split}); err != nil || len(got) < 249 || len(got) > 251 {
			t.Errorf("%v: got %d records, %v", split, len(got), err)
		}
	}
	if watched.read > len(data)*11/10 {
		t.Errorf("read %d bytes", watched.read)
	}
}

func TestLongTaggedRecords(t *testing.T) {
	format, long := input.Tagged{Begin: "<p>", End: "</p>"}, "<p>"+strings.Repeat("x", 1<<20)+"</p>"
	gap := strings.Repeat(" ", 200_000)
	env := envWith(t, map[string]string{"/f": gap + long})
	env.MaxSplit, env.MaxRecord = 300_000, len(long)
	if got, err := planAndRead(t.Context(), format, env, "/f"); err != nil || !slices.Equal(got, []record{{200_000, long}}) {
		t.Errorf("got %d records, %v", len(got), err)
	}
	for limit, mostRead := range map[int]int{1000: 400_000, len(long) - 1: 2 << 20} {
		watched := &watchedFS{FS: env.Storage}
		_, err := planAndRead(t.Context(), format, input.Env{Storage: watched, MaxRecord: limit}, "/f")
		wantError(t, err, "/f", "offset 200000", "--memory")
		if !errors.Is(err, input.ErrRecordTooLarge) || watched.read > mostRead {
			t.Errorf("got %v after %d bytes", err, watched.read)
		}
	}
}

func TestTagsMustNotBeEmpty(t *testing.T) {
	env, format := envWith(t, map[string]string{"/f": "x"}), input.Tagged{Begin: "x"}
	_, err := format.Splits(t.Context(), env, []string{"/f"})
	wantError(t, err, "end tag")
	_, err = format.Open(t.Context(), env, cutEvery(t, env, "/f", 1)[0])
	wantError(t, err, "end tag")
}

func TestTaggedRecordsCostNoAllocation(t *testing.T) {
	env := envWith(t, map[string]string{"/f": strings.Repeat("<p>text</p>\n", 100_000)})
	reader, err := input.Tagged{Begin: "<p>", End: "</p>"}.Open(t.Context(), env, cutEvery(t, env, "/f", 1<<30)[0])
	check(t, err)
	if n := testing.AllocsPerRun(90_000, func() { _, _, err = reader.Next() }); n > 0 || err != nil {
		t.Errorf("%v allocations for each record, %v", n, err)
	}
	check(t, reader.Close())
}
