# Copies its input once the folder $1 has a file named go, or is gone.
# An @ may stand before it, so that --resume does not take it for a folder to compare.
set -- "${1#@}"
: >"$1/held.$$"
while [ -d "$1" ] && [ ! -e "$1/go" ]; do sleep 0.1; done
cat
