# Timed steps, in the foreground or the background. Each has a process group of
# its own, so that an interrupted run leaves nothing behind.

declare -A running=() # process ids by step name
summary=()
failures=0
logs=$(mktemp -d)

stop_steps() {
	local pid
	for pid in "${running[@]}"; do
		kill -- "-$pid" 2>/dev/null || true
	done
	rm -rf "$logs"
}
trap stop_steps EXIT
trap 'exit 130' INT TERM

# step NAME COMMAND… runs a command to its end.
step() {
	echo "== $1"
	launch "$@"
	reap "$1"
}

# start NAME COMMAND… runs a command in the background, and holds its output.
start() {
	launch "$@" >"$logs/${1//\//-}" 2>&1
}

# await NAME waits for a started step, and shows its output.
await() {
	echo "== $1"
	reap "$1"
	cat "$logs/${1//\//-}"
}

# conclude waits for all steps, lists them, and fails if any did.
conclude() {
	local name
	for name in "${!running[@]}"; do
		await "$name"
	done
	printf '\n'
	printf '%s\n' "${summary[@]}"
	echo "$failures of ${#summary[@]} steps failed, in $SECONDS s"
	((failures == 0))
}

launch() {
	set -m
	(
		set +m
		SECONDS=0
		trap '{ echo $SECONDS; times; } >"$logs/$BASHPID.times"' EXIT
		"${@:2}"
	) </dev/null &
	running[$1]=$!
	set +m
}

# spent reads a step's seconds, and then lines of user and system time such as "1m2.5s 0m3.0s".
spent() {
	awk -F '[ms ]+' 'NR == 1 { wall = $1; next } { cpu += 60 * ($1 + $3) + $2 + $4 } END { printf "%4d s, CPU %4d s", wall, cpu }' "$1"
}

reap() {
	local pid=${running[$1]} verdict=ok
	wait "$pid" || verdict=FAILED failures=$((failures + 1))
	unset 'running[$1]'
	summary+=("$(printf '%-6s %s  %s' $verdict "$(spent "$logs/$pid.times")" "$1")")
	echo "${summary[-1]}"
}
