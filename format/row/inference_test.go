package row_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/tuskless/format/row"
)

// drawnJSON returns a value of the kind, which is sometimes null or of another kind.
func drawnJSON(r *rand.Rand, kind int) string {
	digits := func(most int) (text string) {
		for range 1 + r.IntN(most) {
			text += drawn(r, "0", "1", "9")
		}
		return text
	}
	whole := func(most int) string {
		return drawn(r, "", "", "", "-") + drawn(r, "0", "9"+digits(most), "1"+digits(most))
	}
	switch odd := r.IntN(200); {
	case odd < 10:
		return "null"
	case odd == 10:
		kind = r.IntN(kind + 2)
	}
	switch kind {
	case 0:
		return whole(3)
	case 1:
		return whole(14 + r.IntN(7))
	case 2:
		return whole(2) + drawn(r, "", "."+digits(3), "."+digits(2), "e1")
	case 3:
		return whole(9) + "." + digits(9)
	case 4:
		return drawn(r, `"NaN"`, `"\u004eaN"`, `"-Infinity"`, `"Infinity"`, `NaN`, `"NaN"`, drawn(r, `"x"`, `"No"`, `1`, `null`))
	case 5:
		return drawn(r, "true", "false")
	case 6, 7, 8:
		return "[" + drawn(r, "", drawnJSON(r, kind-6), drawnJSON(r, kind-6)+","+drawnJSON(r, kind-6)) + "]"
	}
	return "{" + drawn(r, "", `"a":`+drawnJSON(r, kind-9), `"b":{},"a":`+drawnJSON(r, kind-9)) + "}"
}

// The reference looks at each row with a new Inference, which can pass over nothing.
func TestInferenceMissesNothingInFamiliarRows(t *testing.T) {
	r, nulls := rand.New(rand.NewPCG(1, 2)), 0
	for range 1500 {
		var got, want row.Inference
		reader, kind, lines := row.JSONReader{ForInference: true}, r.IntN(18), ""
		for range 30 {
			line := fmt.Sprintf(`{"v":%s%s}`, drawnJSON(r, kind), drawn(r, "", `,"w":1`, `,"w":2`))
			if r.IntN(60) == 0 {
				line = strings.TrimSuffix(line, "}") + drawn(r, `,"v":null}`, `,`)
			}
			lines += line + "\n"
			quick, err := reader.Parse([]byte(line), nil)
			if err != nil {
				continue
			}
			if len(quick.Values) == 2 && quick.Values[1].IsNull() {
				nulls++
			}
			var alone row.Inference
			wantErr := alone.Add(parseRow(t, line))
			if wantErr == nil {
				wantErr = want.Merge("a row", alone.Summary())
			}
			if err = got.Add(quick); err != nil && wantErr != nil {
				break
			}
			// What is noted of numbers does not count for a field with other text.
			same := bytes.Equal(got.Summary(), want.Summary()) || bytes.Contains(want.Summary(), []byte(`"Misfits":39`)) && got.Schema().String() == want.Schema().String()
			if err != nil || wantErr != nil || !same {
				t.Fatalf("%sgot %s, %v\nwant %s, %v", lines, got.Summary(), err, want.Summary(), wantErr)
			}
		}
	}
	if nulls < 5000 {
		t.Errorf("only %d values were passed over", nulls)
	}
}

func BenchmarkInference(b *testing.B) {
	line := []byte(`{"id":1234567,"name":"Bond","car":{"make":"Aston","doors":2},"tags":["a","b"],"score":0.12345678901234568}`)
	for name, forInference := range map[string]bool{"all values": false, "novel values": true} {
		b.Run(name, func(b *testing.B) {
			var inference row.Inference
			reader := row.JSONReader{ForInference: forInference}
			for b.Loop() {
				r, err := reader.Parse(line, nil)
				if err != nil || inference.Add(r) != nil {
					b.Fatal("the row was refused")
				}
			}
		})
	}
}
