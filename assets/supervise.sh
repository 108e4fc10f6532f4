#!/bin/sh
# Runs one command to its end, whatever happens to the worker, and leaves the result in a call folder.
# usage: supervise.sh DIR SECONDS NODE REAPER COMMAND...
# SECONDS is the deadline (0 for none), or "attached" to run in the caller's terminal.
dir=$1 seconds=$2 node=$3 reaper=$4
shift 4

# Any number of supervisors may be started for one folder. The one that creates this file runs the command.
set -C
{ true >"$dir/supervisor.pid"; } 2>/dev/null || { [ -e "$dir/supervisor.pid" ] && exit 0 || exit 74; }
set +C
# On a full disk the claim is given back, and nothing is run.
echo $$ >>"$dir/supervisor.pid" || { command -p rm "$dir/supervisor.pid"; exit 74; }

# The status is all that says that the command ended by itself, so it waits for room on the disk.
record() {
  echo "$1" >"$dir/exit" && return
  until { true >"$dir/disk-was-full" && echo "$1" >"$dir/exit"; } || [ ! -d "$dir" ]; do command -p sleep 1; done
}

# The command's own pid lets a worker go on watching it if this script is killed.
set -- /bin/sh -c 'echo $$ >"$0"; exec "$@"' "$dir/command.pid" "$@"

if [ "$seconds" = attached ]; then
  trap : INT TERM HUP
  "$@"
  record $?
  exit
fi

if [ "$seconds" != 0 ]; then
  (command -p sleep "$seconds" && exec "$node" "$reaper" "$dir") &
fi
trap : INT TERM
"$@" <"$dir/stdin" >"$dir/stdout" 2>"$dir/stderr"
record $?
# This script leads its own process group: end the deadline's timer with it.
kill -s TERM 0
