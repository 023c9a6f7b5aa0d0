package cli_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCommandsHelpHasAnExampleThatRuns(t *testing.T) {
	shell := func(script string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
		cmd.Dir = t.TempDir()
		said, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, said)
		}
		return string(said)
	}
	_, listed, _ := strings.Cut(shell("tuskless --help"), "COMMANDS:")
	listed, _, _ = strings.Cut(listed, "\n\n")
	commands := regexp.MustCompile(`(?m)^ +(\w+) `).FindAllStringSubmatch(listed, -1)
	if len(commands) < 8 {
		t.Fatalf("the commands are %q", commands)
	}
	for _, command := range commands {
		example := regexp.MustCompile(`(?m)^ +\$ (.*)$`).FindAllStringSubmatch(shell("tuskless "+command[1]+" --help"), -1)
		lines := []string{"exec 2>/dev/null"}
		for _, line := range example {
			lines = append(lines, line[1])
		}
		script := strings.Join(lines, "\n")
		if !strings.Contains(script, "tuskless "+command[1]) || shell(script) == "" {
			t.Errorf("the example for %s is missing, or prints nothing: %q", command[1], script)
		}
	}
}
