//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestMain(m *testing.M) {
	// A test binary will not do as the command: it copies borrowed bytes.
	folder, err := os.MkdirTemp("", "tuskless")
	if err == nil {
		err = errors.Join(exec.Command("go", "build", "-o", folder, ".").Run(), os.Setenv("TUSKLESS", folder+"/tuskless"))
	}
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	m.Run()
}

// shell runs a script in which $TUSKLESS is the command, and returns its output and peak memory.
func shell(t *testing.T, script string) (output string, peakMiB int64) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return string(printed), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10
}

func TestJobsRunUnderLimitsOnAddressSpace(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, limit := range []string{"-v 4000000", "-v 2000000", "-d 500000"} {
		got, _ := shell(t, "ulimit "+limit+`; echo b a b | "$TUSKLESS" wordcount --quiet --overwrite - out; cat out/part-00000`)
		if want := "a\t1\nb\t2\n"; got != want {
			t.Errorf("under ulimit %s the output is %q, want %q", limit, got, want)
		}
	}
}

func TestLargeKeysWithACombinerStayWithinTheBudget(t *testing.T) {
	t.Chdir(t.TempDir())
	file, err := os.Create("in")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines := bufio.NewWriter(file)
	for i := range 50 {
		piece := strings.Repeat(fmt.Sprintf("%05d", i*7919%50), 1000)
		for range 380 { // in pieces, since a child's peak starts from this process's
			_, _ = lines.WriteString(piece)
		}
		_, _ = lines.WriteString("\t1\n")
	}
	if err := lines.Flush(); err != nil {
		t.Fatal(err)
	}
	got, peak := shell(t, `"$TUSKLESS" streaming --quiet --memory 64MiB -input in -output out -mapper cat -combiner cat -reducer cat
		wc -c <out/part-00000`)
	if want := "95000150\n"; got != want || peak >= 80 {
		t.Errorf("wrote %q bytes with a peak of %d MiB, want %q and under 80", got, peak, want)
	}
}

func TestManyFilesStayWithinTheBudget(t *testing.T) {
	t.Chdir(t.TempDir())
	err := os.Mkdir("in", 0o777)
	for i := 0; i < 100_000 && err == nil; i++ {
		if name, first := fmt.Sprintf("in/%06d.txt", i), i-i%1000; i == first {
			err = os.WriteFile(name, []byte("a\t1\n"), 0o666)
		} else {
			err = os.Link(fmt.Sprintf("in/%06d.txt", first), name) // much quicker than a new file
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	got, peak := shell(t, `"$TUSKLESS" streaming --quiet --memory 64MiB -input in -output out \
		-mapper org.apache.hadoop.mapred.lib.IdentityMapper -reducer 'wc -l' 2>log; cut -f1 out/part-00000`)
	if want := "100000\n"; got != want || peak >= 80 {
		t.Errorf("counted %q records with a peak of %d MiB, want %q and under 80", got, peak, want)
	}
}
