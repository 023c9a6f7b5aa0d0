package cli_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/tuskless/internal/app/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tuskless": cli.Main, "hadoop": cli.Main, "hdfs": cli.Main, "mapred": cli.Main, "yarn": cli.Main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "write": write, "holds": holds, "damage": damage},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			root, err := filepath.Abs("../../..") // for the packages' fixtures
			env.Setenv("ROOT", root)
			return err
		},
	})
}

// exits is "exits STATUS PROGRAM ARG…": like exec, for one exit status.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARG...")
	}
	status, err := 0, ts.Exec(args[1], args[2:]...)
	if exit, ok := err.(interface{ ExitCode() int }); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// write is "write FILE TEXT", where TEXT has Go's escapes.
func write(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: write FILE TEXT")
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(unescape(ts, args[1])), 0o666))
}

// holds is "holds FILE TEXT": like cmp, with what write would write.
func holds(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: holds FILE TEXT")
	}
	if got, want := ts.ReadFile(args[0]), unescape(ts, args[1]); got != want {
		ts.Fatalf("%s holds %q, want %q", args[0], got, want)
	}
}

func unescape(ts *testscript.TestScript, text string) string {
	text, err := strconv.Unquote(`"` + text + `"`)
	ts.Check(err)
	return text
}

// damage is "damage cut|flip FILE": it drops the last third, or changes the byte there.
func damage(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: damage cut|flip FILE")
	}
	data := []byte(ts.ReadFile(args[1]))
	if at := len(data) * 2 / 3; args[0] == "cut" {
		data = data[:at]
	} else {
		data[at] ^= 0x55
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o666))
}
