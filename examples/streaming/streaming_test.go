package streaming

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/tuskless/internal/app/cli"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tuskless": cli.Main}) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   "testdata",
		Setup: func(env *testscript.Env) error { return os.CopyFS(env.WorkDir, os.DirFS(".")) },
	})
}
