package row

import (
	"bytes"
	"cmp"
	"strconv"
	"time"
)

const secondsInDay = 24 * 60 * 60

func castTime(v Value, to *Type) (_ Value, ok bool) {
	unit := int64(cmp.Or(to.Unit, time.Nanosecond))
	switch {
	case v.isText() && to.Kind == Clock && string(v.Data) == "24:00:00":
		v = Value{Kind: Clock, Int: secondsInDay * 1e9}
	case v.isText() && to.Kind == Clock:
		if v, ok = parseTime(append([]byte("1970-01-01T"), bytes.TrimSpace(v.Data)...)); !ok || uint64(v.Int) >= secondsInDay {
			return v, false
		}
		v = Value{Kind: Clock, Int: v.Int*1e9 + int64(v.Nanos)}
	case v.isText():
		if v, ok = parseTime(bytes.TrimSpace(v.Data)); !ok {
			return v, false
		}
	case v.Kind == Date:
		v = Value{Kind: Time, Int: v.Int * secondsInDay}
	}
	switch to.Kind {
	case Clock:
		return v, v.Kind == Clock && v.Int%unit == 0 && uint64(v.Int) <= secondsInDay*1e9
	case Date:
		return Value{Kind: Date, Int: v.Int / secondsInDay}, v.Kind == Time && v.Int%secondsInDay == 0 && v.Nanos == 0
	default:
		return v, v.Kind == Time && int64(v.Nanos)%unit == 0
	}
}

// parseTime reads RFC 3339 and its usual relatives, by rewriting them as RFC 3339: a
// longer or negative year, a date alone, a space for the T, no seconds, a zone with no
// colon or no minutes, and no zone, which means UTC.
func parseTime(text []byte) (Value, bool) {
	const cycleYears, cycleSeconds = 400, 146_097 * secondsInDay // the calendar then repeats
	const date, minutes, nanoseconds = len("-01-02"), len("15:04"), len("15:04:05.999999999")
	_, rest := cutDigits(bytes.TrimLeft(text, "+-"))
	yearText := text[:len(text)-len(rest)]
	year, err := strconv.Atoi(string(yearText))
	if err != nil || len(yearText) < 4 || len(yearText) > 12 || len(rest) < date {
		return Value{}, false
	}
	var buffer [48]byte
	standIn := 2000 + year%cycleYears
	plain := append(append(strconv.AppendInt(buffer[:0], int64(standIn), 10), rest[:date]...), 'T')

	clock, zone := []byte("00:00"), []byte(nil)
	if rest = rest[date:]; len(rest) > 0 {
		if rest[0] != 'T' && rest[0] != 't' && rest[0] != ' ' {
			return Value{}, false
		}
		clock = rest[1:]
	}
	if i := bytes.IndexAny(clock, "Zz+- "); i >= 0 {
		clock, zone = clock[:i], bytes.TrimPrefix(clock[i:], []byte(" "))
	}
	if plain = append(plain, clock...); len(clock) == minutes {
		plain = append(plain, ":00"...)
	}
	switch {
	case len(zone) == 0 || string(zone) == "z" || string(zone) == "UTC":
		plain = append(plain, 'Z')
	case len(zone) == len("+01"):
		plain = append(append(plain, zone...), ":00"...)
	case len(zone) == len("+0100"):
		plain = append(append(plain, zone[:3]...), ':', zone[3], zone[4])
	default:
		plain = append(plain, zone...)
	}
	var t time.Time
	if t.UnmarshalText(plain) != nil || len(bytes.TrimRight(clock, "0")) > nanoseconds {
		return Value{}, false
	}
	v := TimeValue(t)
	v.Int += int64((year-standIn)/cycleYears) * cycleSeconds
	return v, true
}
