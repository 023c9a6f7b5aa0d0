package row_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"example.com/tuskless/format/row"
)

func TestAppendJSON(t *testing.T) {
	newYear := func(year int) row.Value { return row.TimeValue(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC)) }
	for want, v := range map[string]row.Value{
		`null`:                       {},
		`true`:                       {Kind: row.Bool, Int: 1},
		`-9007199254740993`:          {Kind: row.Int, Int: -1<<53 - 1},
		`1.10`:                       {Kind: row.Number, Data: []byte("1.10")},
		`2.0`:                        row.FloatValue(2),
		`-0.0`:                       row.FloatValue(math.Copysign(0, -1)),
		`1e+21`:                      row.FloatValue(1e21),
		`1e-07`:                      row.FloatValue(1e-7),
		`0.1`:                        row.Float32Value(0.1),
		`"NaN"`:                      row.FloatValue(math.NaN()),
		`"Infinity"`:                 row.FloatValue(math.Inf(1)),
		`"-Infinity"`:                row.Float32Value(float32(math.Inf(-1))),
		`"007"`:                      {Kind: row.Cell, Data: []byte("007")},
		`"é<\"\\\n\r\t\u001f"`:       {Kind: row.Text, Data: []byte("é<\"\\\n\r\t\x1f")},
		`"/wA="`:                     {Kind: row.Bytes, Data: []byte{255, 0}},
		`"1969-12-31"`:               {Kind: row.Date, Int: -1},
		`"01:00:00.25"`:              {Kind: row.Clock, Int: 3600.25e9},
		`"24:00:00"`:                 {Kind: row.Clock, Int: 86400e9},
		`"1970-01-01T00:00:01.005Z"`: {Kind: row.Time, Int: 1, Nanos: 5e6},
		`"+10000-01-01T00:00:00Z"`:   newYear(10000),
		`"-0001-01-01T00:00:00Z"`:    newYear(-1),
		`[1,"\" \\",2]`:              {Kind: row.List, Data: []byte("[1,\r\n\t" + `"\" \\" , 2 ]`)},
	} {
		if got, err := row.AppendJSON([]byte("="), v); err != nil || string(got) != "="+want {
			t.Errorf("got %s, %v; want =%s", got, err, want)
		}
	}
}

func TestJSONWriter(t *testing.T) {
	var w row.JSONWriter
	null, latin := row.Value{Kind: row.Null}, row.Value{Kind: row.Cell, Data: []byte("caf\xe9")}
	names := []string{"a", `"b"`, "c"}
	for _, test := range []struct {
		row         row.Row
		want, fault string
	}{
		{row.Row{}, `={}`, ""},
		{row.Row{Names: names, Values: []row.Value{{}, null, null}}, `={"\"b\"":null,"c":null}`, ""},
		{row.Row{Names: names, Values: []row.Value{null, {}, latin}}, `=`, `field "c": the text is not UTF-8: "caf\xe9"`},
		{row.Row{Names: []string{"x", "\xe9"}, Values: []row.Value{null, null}}, `=`, "--encoding"},
		{row.Row{Names: names, Values: []row.Value{null, {}, {}}}, `={"a":null}`, ""},
	} {
		got, err := w.AppendRow([]byte("="), test.row)
		if string(got) != test.want || errors.Is(err, row.ErrNotUTF8) != (test.fault != "") || err != nil && !strings.Contains(err.Error(), test.fault) {
			t.Errorf("got %s, %v; want %s, %s", got, err, test.want, test.fault)
		}
	}
}
