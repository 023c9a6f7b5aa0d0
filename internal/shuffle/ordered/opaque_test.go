package ordered

import (
	"bytes"
	"testing"
	"time"
)

func TestTimesKeepTheirOffsetAsValues(t *testing.T) {
	clone := Cloner[day]()
	for _, offset := range []int{0, 3600, -60, -17762, 19800} {
		want := time.Date(-44, 3, 15, 12, 0, 0, 1, time.FixedZone("", offset))
		if got := time.Time(clone(day(want))); !got.Equal(want) || got.Format(time.DateTime) != want.Format(time.DateTime) {
			t.Errorf("%v came back as %v", want, got)
		}
	}
	if got := clone(day{}); got != (day{}) {
		t.Errorf("the zero time came back as %v", time.Time(got))
	}
}

// A key's bytes choose its partition, which must not change between releases.
func TestTimeKeysHaveTheStandardBytes(t *testing.T) {
	for _, instant := range []time.Time{{}, time.Unix(-5, 7), time.Unix(1<<40, 0).In(time.FixedZone("", 60))} {
		want, _ := instant.UTC().MarshalBinary()
		if got := KeyEncoder[time.Time]()(instant); !bytes.Equal(got, want) {
			t.Errorf("%v is %x, want %x", instant, got, want)
		}
	}
}
