package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/tuskless/format/catalog"
	"example.com/tuskless/format/standard"
	"example.com/tuskless/jobs"
	"example.com/tuskless/program"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"corpus": main, "to-jsonl": func() {
		standard.Register()
		program.Main(jobs.Convert(catalog.Options{From: "parquet", To: "jsonl"}))
	}})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		return os.CopyFS(env.WorkDir+"/crawl", os.DirFS("testdata/crawl"))
	}})
}
