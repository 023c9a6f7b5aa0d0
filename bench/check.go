package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A check fails unless a round's outputs are right.
type check func(round) error

// A round is the outputs to check, from one run of each of a row's tools.
type round struct {
	machine *machine
	input   string
	ours    output
	peers   []output
}

type output struct{ tool, path string }

var errNothingToCompare = errors.New("there is no output to compare")

// sameBytes wants our part files, joined, to equal each peer's output.
func sameBytes(r round) error {
	return compare(r.ours, r.peers, func(ours, theirs digest) error {
		if ours.sequence != theirs.sequence {
			return errors.New("the lines are in another order")
		}
		return nil
	})
}

// sameSortedLines wants each peer's lines, in any number of sorted part files.
func sameSortedLines(r round) error {
	return compare(r.ours, r.peers, func(ours, _ digest) error {
		if !ours.filesSorted {
			return errors.New("a part file is not sorted")
		}
		return nil
	})
}

// inputSorted wants the input's lines, sorted across all part files.
func inputSorted(r round) error {
	return compare(r.ours, append(r.peers, output{"the input", r.input}), func(ours, _ digest) error {
		if !ours.sorted {
			return errors.New("the output is not sorted")
		}
		return nil
	})
}

// sameRows wants the rows of each peer's file, which has the given format, in the same order.
func sameRows(format string) check {
	return func(r round) error {
		if len(r.peers) == 0 {
			return errNothingToCompare
		}
		command := []string{engines.python(), "bench/same_rows.py", format, `"$IN"`}
		for _, peer := range r.peers {
			command = append(command, "'"+peer.path+"'")
		}
		if err := r.machine.setUp(engines.install()); err != nil {
			return err
		}
		_, err := r.machine.shell(strings.Join(command, " "), r.ours.path, "")
		return err
	}
}

// tidied gives check what filter makes of each peer's output.
func tidied(filter string, check check) check {
	return func(r round) error {
		for _, peer := range r.peers {
			if _, err := r.machine.shell(`{ `+filter+`; } <"$IN" >"$OUT" && mv "$OUT" "$IN"`, peer.path, peer.path+".tidy"); err != nil {
				return err
			}
		}
		return check(r)
	}
}

// closeNumbers wants each peer's lines of a key and a number, with numbers that differ by at most a share.
func closeNumbers(share float64) check {
	return func(r round) error {
		for _, peer := range r.peers {
			_, err := r.machine.shell(fmt.Sprintf(`cat "$IN"/part-* | paste - "$OUT" | awk -F '\t' '
				NF != 4 || $1 != $3 || ($2 - $4)^2 > (%g * $4)^2 { print "line " NR " differs: " $0; exit 1 }
				END { if (NR == 0) exit 1 }'`, share), r.ours.path, peer.path)
			if err != nil {
				return fmt.Errorf("against %s: %w", peer.tool, err)
			}
		}
		return nil
	}
}

// nearlySameIDs wants the documents that each peer kept, but for a share, since MinHash may miss a few pairs.
func nearlySameIDs(share float64) check {
	return func(r round) error {
		for _, peer := range r.peers {
			_, err := r.machine.shell(fmt.Sprintf(`cat "$IN"/part-* "$OUT" | grep -o '"id":"[^"]*"' | sort | uniq -c | awk '
				$1 != 2 { odd++ } END { if (NR == 0 || odd > %g * NR) { print odd " of " NR " documents differ"; exit 1 } }'`, share), r.ours.path, peer.path)
			if err != nil {
				return fmt.Errorf("against %s: %w", peer.tool, err)
			}
		}
		return nil
	}
}

// sameAs wants the bytes that command prints. It is not timed.
func sameAs(command string) check { return against(command, sameBytes) }

// sameLinesAs is sameAs for any number of sorted part files.
func sameLinesAs(command string) check { return against(command, sameSortedLines) }

func against(command string, check check) check {
	var want output
	return func(r round) error {
		if want.path == "" {
			want = output{command, filepath.Join(r.machine.scratch, fmt.Sprint("wanted-", rand.Uint64()))}
			if _, err := r.machine.shell(`{ `+command+`; } >"$OUT"`, r.input, want.path); err != nil {
				return err
			}
		}
		r.peers = []output{want}
		return check(r)
	}
}

// compare wants the same lines in ours as in each of others, in an order that
// checkOrder accepts.
func compare(ours output, others []output, checkOrder func(ours, theirs digest) error) error {
	seed := maphash.MakeSeed()
	got, err := digestOf(ours.path, seed)
	if err != nil {
		return err
	}
	if got.lines == 0 || len(others) == 0 {
		return errNothingToCompare
	}
	for _, other := range others {
		want, err := digestOf(other.path, seed)
		if err != nil {
			return err
		}
		if got.set != want.set {
			return fmt.Errorf("our %d lines differ from the %d of %s", got.lines, want.lines, other.tool)
		}
		if err := checkOrder(got, want); err != nil {
			return fmt.Errorf("against %s: %w", other.tool, err)
		}
	}
	return nil
}

// A digest stands for lines that are too many to hold.
type digest struct {
	lines               int
	set, sequence       uint64 // hashes: the first ignores order
	filesSorted, sorted bool   // by whole lines: each file, and all as one
}

func digestOf(path string, seed maphash.Seed) (digest, error) {
	d := digest{filesSorted: true, sorted: true}
	var previous []byte
	err := eachFile(path, func(file *os.File) error {
		lines := bufio.NewScanner(file)
		lines.Buffer(make([]byte, 64<<10), math.MaxInt)
		lines.Split(exactLines)
		for first := true; lines.Scan(); first = false {
			hash := maphash.Bytes(seed, lines.Bytes())
			d.lines++
			d.set += hash
			d.sequence = maphash.Comparable(seed, [2]uint64{d.sequence, hash})
			line := bytes.TrimSuffix(lines.Bytes(), []byte("\n"))
			if bytes.Compare(previous, line) > 0 {
				d.sorted, d.filesSorted = false, d.filesSorted && first
			}
			previous = append(previous[:0], line...)
		}
		return lines.Err()
	})
	return d, err
}

// exactLines is a [bufio.SplitFunc] that keeps every byte, line ends included.
func exactLines(data []byte, atEOF bool) (int, []byte, error) {
	size := bytes.IndexByte(data, '\n') + 1
	if size == 0 && atEOF {
		size = len(data)
	}
	if size == 0 {
		return 0, nil, nil
	}
	return size, data[:size], nil
}
