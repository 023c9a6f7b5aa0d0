package jsonscan

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// taught returns the start of a row whose fields are all named "a", once it has met each of values.
func taught(values ...string) *Place {
	var guide Guide
	start, a := new(Place), &Place{Tag: 1}
	for _, value := range values {
		guide.Teach(start, a, []byte(`{"a":`+value+`}    `), 0, 5)
		guide.Teach(a, a, []byte(`,"a":`+value+`}    `), 0, 5)
	}
	return start
}

var followed = []string{
	`0`, `-12.5e+10`, `1E9`, strings.Repeat("1234567890", 7), `true`, `false`, `null`, `""`,
	`"\"\\\/\b\f\n\r\t\u00e9\uD83D\ude00"`, `"日本語, and then more than thirty-two bytes of it"`,
	`[]`, `[1, "two", [null]]`, `{"a name that is too long for just one step to hold": {"b": [{}, {"c": 1}]}}`,
}

func TestFollowTakesWhatWasTaught(t *testing.T) {
	start := taught(followed...)
	for _, value := range followed {
		text, found := []byte(`{"a":`+value+`,"a":`+value+`,"b":1}`), make([]Field, 3)
		if n := new(Scanner).Follow(start, text, 0, found); n != 2 || string(text[found[1].Start:found[1].End]) != value {
			t.Errorf("%s: found %v", text, found[:n])
		}
	}
}

// The text is cut from a longer one, so a look past its end would find something valid.
func TestFollowIsLikeItsPlainTwin(t *testing.T) {
	const alphabet = "\"\\{}[],:.-+eE0019/udDcC8nI \x00\x1f\x7f\x80\xc3\xff"
	start, random := taught(followed...), rand.New(rand.NewPCG(1, 1))
	for range 200_000 {
		text := []byte(`{"a":` + followed[random.IntN(len(followed))] + `,"a":` + followed[random.IntN(len(followed))] + `}`)
		if at := random.IntN(len(text)); random.IntN(4) == 0 {
			text = text[:max(at, MinText)]
		} else {
			text = slices.Replace(text, at, at+random.IntN(2), alphabet[random.IntN(len(alphabet))])
		}
		var s Scanner
		got, want := make([]Field, 2), make([]Field, 2)
		got, want = got[:s.Follow(start, text, 0, got)], want[:s.followPlain(start, text, 0, want)]
		same := func(a, b Field) bool {
			return a.Start == b.Start && a.End == b.End && (text[a.Start] != '"' || a.Escaped == b.Escaped)
		}
		if notUTF8 := strings.ToValidUTF8(string(text), "") != string(text); !slices.EqualFunc(got, want, same) && (!notUTF8 || len(got) > 0) {
			t.Fatalf("%q: got %v, want %v", text, got, want)
		}
	}
}

func BenchmarkFollow(b *testing.B) {
	values := []string{`1709019284`, `"a few words of \"text\", as a message has them"`, `{"os":"linux","ids":[175,3]}`, `null`}
	start, text := taught(values...), []byte(`{"a":`+strings.Join(values, `,"a":`)+`}`)
	var s Scanner
	for name, follow := range map[string]func(*Place, []byte, int, []Field) int{"best": s.Follow, "plain": s.followPlain} {
		b.Run(name, func(b *testing.B) {
			found := make([]Field, 8)
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				follow(start, text, 0, found)
			}
		})
	}
}
