package regex

import (
	"bytes"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func check(t *testing.T, pattern string, texts ...string) {
	oracle, want := regexp.Compile(pattern)
	m, err := Compile(pattern)
	if (err == nil) != (want == nil) {
		t.Fatalf("%q: the error is %v, want %v", pattern, err, want)
	} else if err != nil {
		return
	}
	for _, text := range texts {
		var got [][]int
		data := slices.Clip([]byte(text))
		m.Each(data, func(match []byte) {
			got = append(got, []int{len(data) - cap(match), len(data) - cap(match) + len(match)})
		})
		want := slices.DeleteFunc(oracle.FindAllIndex(data, -1), func(span []int) bool { return span[0] == span[1] })
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("%q in %.200q matches %v, want %v", pattern, text, got, want)
		}
	}
}

func randomPattern(r *rand.Rand, depth int) string {
	if depth == 0 {
		atoms := strings.Fields(`a b ab k é € \x{FFFD} . (?s:.) [a-k] [^a] \pL \s \b \B ^ $ (?m:^) (?m:$) (?i:k) (?i:É) (?i:ab) ()`)
		return atoms[r.IntN(len(atoms))]
	}
	a, b := randomPattern(r, r.IntN(depth)), randomPattern(r, depth-1)
	repeats := strings.Fields(`* + ? *? +? ?? {2} {0,2} {1,2}?`)
	return []string{a + b, b + a, "(" + a + "|" + b + ")", "(?:" + b + ")" + repeats[r.IntN(len(repeats))]}[r.IntN(4)]
}

func TestAgainstRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "a", "b", "A", "k", "\u212A", "é", "É", "€", "\xe2\x82", "\xa9", "\uFFFD", " ", "\n"}
	texts := make([]string, 40)
	for i := range texts {
		for range r.IntN(12) {
			texts[i] += pieces[r.IntN(len(pieces))]
		}
	}
	for range 4000 {
		check(t, randomPattern(r, r.IntN(6)), texts...)
	}
}

func TestAPatternWithMoreStatesThanFit(t *testing.T) {
	r, text := rand.New(rand.NewPCG(1, 1)), make([]byte, 30_000)
	for i := range text {
		text[i] = "ab"[r.IntN(2)]
	}
	check(t, `a[ab]{14}c|b{12}`, string(text)+"c")
}

func FuzzEach(f *testing.F) {
	f.Add(`(?i)error|warn|fatal`, "a Warning, an ERROR")
	f.Add(`[a-z]+ing\b|^(|a)*?é$`, "sing é\xff")
	f.Fuzz(func(t *testing.T, pattern, text string) { check(t, pattern, text, text[len(text)/2:]) })
}

func BenchmarkEach(b *testing.B) {
	line := bytes.Repeat([]byte("the quick brown fox jumps over a dog "), 2)
	for _, pattern := range []string{`(?i)error|warn|fatal`, `[a-z]+ing\b`, `[a-z]+`} {
		b.Run(pattern, func(b *testing.B) {
			m, _ := Compile(pattern)
			b.SetBytes(int64(len(line)))
			for b.Loop() {
				m.Each(line, func([]byte) {})
			}
		})
	}
}
