package tests

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/tuskless"
	"example.com/tuskless/input"
	"example.com/tuskless/output"
	"example.com/tuskless/progress"
)

// A trace stands for a sequence of values. Joining traces is associative but
// not commutative, so a result shows any value lost, repeated or out of order.
type trace struct{ Hash, Scale uint64 }

func traceOf(offset int64) trace { return trace{uint64(offset) + 1, 1_000_003} }

func (a trace) then(b trace) trace { return trace{a.Hash*b.Scale + b.Hash, a.Scale * b.Scale} }

// A shape is a job, drawn at random.
type shape struct {
	Reducers                     int
	Combine                      string // "", "fold" or "combiner"
	Partition                    string // "", "length" or "total"
	ByLength, ByInitial          bool   // sort key, group key
	Identity, Stateless, NotFlat bool
}

type pair struct {
	word  string
	trace trace
}

func mapLine(offset int64, line string, emit func(string, trace)) {
	for word := range strings.SplitSeq(line, " ") {
		emit(word, traceOf(offset))
	}
}

func initial(word string) string { return word[:min(1, len(word))] }

// reference runs the job in the plainest way, and returns its part files.
func (s shape) reference(files []string) []string {
	partitions := make([][]pair, max(s.Reducers, 1))
	for _, file := range files {
		offset := int64(0)
		for line := range strings.Lines(file) {
			mapLine(offset, strings.TrimSuffix(line, "\n"), func(word string, t trace) {
				p := s.partitionOf(word)
				partitions[p] = append(partitions[p], pair{word, t})
			})
			offset += int64(len(line))
		}
	}
	var texts []string
	for _, pairs := range partitions {
		if s.Reducers != tuskless.MapOnly {
			slices.SortStableFunc(pairs, s.compare)
			pairs = s.reduce(pairs)
		}
		var text strings.Builder
		for _, p := range pairs {
			fmt.Fprintf(&text, "%s\t%d\t%d\n", p.word, p.trace.Hash, p.trace.Scale)
		}
		texts = append(texts, text.String())
	}
	return texts
}

func (s shape) partitionOf(word string) int {
	switch {
	case s.Reducers == tuskless.MapOnly || s.Partition == "total":
		return 0
	case s.Partition == "length":
		return len(word) % s.Reducers
	case s.ByInitial:
		word = initial(word)
	}
	hash := int32(1)
	for _, b := range []byte(word) {
		hash = hash*31 + int32(int8(b))
	}
	return int(hash&0x7fffffff) % s.Reducers
}

func (s shape) compare(a, b pair) int {
	if s.ByLength {
		return cmp.Or(cmp.Compare(initial(a.word), initial(b.word)), len(b.word)-len(a.word), cmp.Compare(a.word, b.word))
	}
	return cmp.Compare(a.word, b.word)
}

func (s shape) reduce(sorted []pair) (out []pair) {
	if s.Identity && s.Combine == "" {
		return sorted
	}
	for _, p := range sorted {
		last := len(out) - 1
		if last >= 0 && (out[last].word == p.word || s.ByInitial && !s.Identity && initial(out[last].word) == initial(p.word)) {
			out[last].trace = out[last].trace.then(p.trace)
		} else {
			out = append(out, p)
		}
	}
	return out
}

func (s shape) job() *tuskless.Job[string, trace] {
	join := tuskless.EachGroup(func(c *tuskless.Context[string, trace], group *tuskless.Group[string, trace]) error {
		all := trace{0, 1}
		for t := range group.Values() {
			all = all.then(t)
		}
		c.Emit(group.Key(), all)
		return nil
	})
	var format output.Format[string, trace] = output.Text[string, trace]{}
	if s.NotFlat {
		format = struct{ output.Format[string, trace] }{format}
	}
	job := &tuskless.Job[string, trace]{
		Input: tuskless.Map([]string{"/in"}, input.Text{}, func(c *tuskless.Context[string, trace], lines iter.Seq2[int64, []byte]) error {
			for offset, line := range lines {
				mapLine(offset, string(line), c.Emit)
			}
			return nil
		}),
		Output:     tuskless.Reduce(join, format, "/out"),
		TotalOrder: s.Partition == "total", Stateless: s.Stateless,
	}
	if s.Identity {
		job.Output = tuskless.Write(format, "/out")
	}
	switch s.Combine {
	case "fold":
		job.Fold = trace.then
	case "combiner":
		job.Combiner = join
	}
	if s.Partition == "length" {
		job.Partition = func(word string, reducers int) int { return len(word) % reducers }
	}
	if s.ByLength {
		type order struct {
			Initial string
			Length  int `tuskless:"desc"`
		}
		job.SortKey = tuskless.By(func(word string) order { return order{initial(word), len(word)} })
	}
	if s.ByInitial {
		job.GroupKey = tuskless.By(initial)
	}
	return job
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomShape(random *rand.Rand) shape {
	coin := func() bool { return random.IntN(2) == 0 }
	s := shape{
		Reducers: pick(random, tuskless.MapOnly, 1, 1, 2, 3, 7, 40), Combine: pick(random, "", "fold", "combiner"),
		Partition: pick(random, "", "", "length", "total"),
		ByLength:  coin(), Stateless: coin(), NotFlat: random.IntN(4) == 0,
	}
	s.ByInitial = coin() && s.Partition != "total"
	s.Identity = coin() && s.Combine != "combiner"
	return s
}

func randomFiles(random *rand.Rand) []string {
	prefix := pick(random, "", "", "https://example.com/a/long/shared/prefix/")
	words := make([]string, pick(random, 1, 20, 5000))
	for i := range words {
		word := []byte(prefix)
		for range random.IntN(pick(random, 3, 9, 24)) {
			word = append(word, "\x00\x01abc\t\x80\xff"[random.IntN(8)])
		}
		words[i] = string(word)
	}
	files := make([]string, 1+random.IntN(4))
	for i := range files {
		var text strings.Builder
		for range random.IntN(pick(random, 2, 200, 20_000)) {
			text.WriteString(pick(random, words...) + pick(random, " ", " ", "\n"))
		}
		files[i] = text.String()
	}
	return files
}

func TestRandomJobsMatchTheReference(t *testing.T) {
	var spilled int64
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, files := randomShape(random), randomFiles(random)
		want := s.reference(files)
		var named []string
		size := 0
		for i, file := range files {
			named, size = append(named, fmt.Sprint("/in/", i), file), size+len(file)
		}
		var first []string
		for range 2 {
			fsys := memoryWith(t, named...)
			options := tuskless.Options{
				Storage: fsys, Reducers: s.Reducers, Threads: 1 + random.IntN(5),
				Memory: pick[int64](random, 1<<20, 1<<20, 3<<20, 64<<20), Resume: random.IntN(5) == 0,
				Input: input.Settings{MaxSplit: int64(pick(random, 0, 1+size/3, 1+size/50))},
			}
			result, err := run(t, s.job(), options)
			if err != nil {
				t.Fatalf("seed %d, %+v: %v", seed, s, err)
			}
			spilled += result.Counters[progress.SpilledRecords]
			got := parts(t, fsys, "/out")
			if s.Partition == "total" && s.Reducers != tuskless.MapOnly {
				if first != nil && !slices.Equal(first, got) {
					t.Fatalf("seed %d, %+v: the ranges of the total order depend on the options", seed, s)
				}
				first = got
			}
			if s.Partition == "total" || s.Reducers == tuskless.MapOnly {
				got, want = []string{strings.Join(got, "")}, want[:1]
			}
			if !slices.Equal(got, want) {
				t.Fatalf("seed %d, %+v, %d threads, %d bytes of memory: the output is not the reference's",
					seed, s, options.Threads, options.Memory)
			}
		}
	}
	if spilled == 0 {
		t.Error("no job spilled")
	}
}
