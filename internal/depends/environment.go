package depends

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/tuskless/storage"
)

// sessionVariables describe a terminal or a login, or are replaced for scripts. A
// name that ends in * stands for all that start so.
const sessionVariables = `_ PWD OLDPWD SHLVL TMPDIR HOSTNAME MAIL MOTD_SHOWN PS1 PS2 PROMPT_COMMAND HISTFILE HISTSIZE HISTFILESIZE HISTCONTROL
	TERM TERMCAP TERMINFO* TERM_PROGRAM* TERM_SESSION_ID COLORTERM COLORFGBG COLUMNS LINES LS_COLORS LSCOLORS LESSOPEN LESSCLOSE NO_COLOR
	TTY GPG_TTY GPG_AGENT_INFO SSH_* MOSH_* TMUX TMUX_* STY WINDOW ZELLIJ* BYOBU_* KRB5CCNAME SUDO_COMMAND
	DISPLAY WAYLAND_DISPLAY XAUTHORITY WINDOWID WINDOWPATH SESSION_MANAGER DESKTOP_* DBUS_* XDG_SESSION_* XDG_SEAT* XDG_VTNR
	XDG_RUNTIME_DIR XDG_ACTIVATION_TOKEN XDG_CURRENT_DESKTOP INVOCATION_ID JOURNAL_STREAM SYSTEMD_EXEC_PID MANAGERPID
	GNOME_* VTE_* KONSOLE_* SHELL_SESSION_ID KITTY_* ALACRITTY_* WEZTERM_* GHOSTTY_* TILIX_* TERMINATOR_* XTERM_* ITERM_* LC_TERMINAL*
	WT_SESSION WT_PROFILE_ID WSL_INTEROP VSCODE_* GIT_ASKPASS SECURITYSESSIONID LaunchInstanceID XPC_* __CF*
	STARSHIP_* ATUIN_* P9K_* _P9K_* DIRENV_* FNM_MULTISHELL_PATH SLURM* SRUN_*
	AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_CREDENTIAL_EXPIRATION`

func describesSession(name string) bool {
	for pattern := range strings.FieldsSeq(sessionVariables) {
		if prefix, isOpen := strings.CutSuffix(pattern, "*"); name == pattern || isOpen && strings.HasPrefix(name, prefix) {
			return name != "SLURM_ARRAY_TASK_ID" // scripts choose their work by it
		}
	}
	return false
}

// addEnvironment adds this process's variables, and then those that the job sets.
func (s *survey) addEnvironment(assignments []string) {
	texts := map[string][]string{}
	for _, assignment := range os.Environ() {
		name, text, _ := strings.Cut(assignment, "=")
		if s.variables[name] = text; !describesSession(name) {
			texts[name] = []string{s.addSearchPath(name, text)}
		}
	}
	for _, assignment := range assignments {
		name, text, _ := strings.Cut(assignment, "=")
		texts[name] = append(texts[name], text)
		s.variables[name] = s.expand(text)
		if s.addSearchPath(name, s.variables[name]); name != "PATH" {
			s.addNames(NamesIn(s.variables[name]), rule{kind: namedFile})
		}
	}
	for name, layers := range texts {
		s.add(variable, name, sumOf(layers...))
	}
}

// expand replaces $NAME and ${NAME}, as a shell would.
func (s *survey) expand(text string) string {
	return os.Expand(text, func(name string) string {
		if text, isSet := s.variables[name]; isSet {
			return text
		}
		return "$" + name
	})
}

// addSearchPath adds the code that a variable leads to, if any, and returns the
// variable's text as it is compared.
func (s *survey) addSearchPath(name, text string) string {
	folders := filepath.SplitList(text)
	switch name {
	case "PATH":
		// A shell within a shell repeats folders, and some tools link to theirs anew for each shell.
		var distinct []string
		for _, folder := range folders {
			if folder, err := filepath.EvalSymlinks(folder); err == nil && !slices.Contains(distinct, folder) {
				distinct = append(distinct, folder)
				s.addPrograms(folder)
			}
		}
		return strings.Join(distinct, ":")
	case "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH":
		s.addNames(folders, rule{kind: installedFile, levels: 1})
	case "PYTHONPATH", "PERL5LIB", "RUBYLIB", "NODE_PATH", "CLASSPATH", "R_LIBS", "R_LIBS_USER", "AWKPATH":
		for _, folder := range folders {
			if path, err := (storage.Local{}).Abs(strings.TrimSuffix(folder, "*")); err == nil {
				s.addTree(path, rule{kind: foundFile})
			}
		}
	case "HOME":
		s.addPackages(text, homePackages)
	}
	return text
}
