# What a scripted agent can do. It is sourced before each call's script, with $CONTROL naming the test's folder.
mkdir -p "$CONTROL/calls"
CALL=1
until mkdir "$CONTROL/calls/$CALL" 2>/dev/null; do CALL=$((CALL + 1)); done
PROMPT=$CONTROL/calls/$CALL/prompt
if [ -t 0 ]; then printf %s "$1"; else cat; fi >"$PROMPT"
printf '%s\n' $$ "$RALPH_PHASE" "$RALPH_ROLE" "$RALPH_TASK_TITLE" >"$CONTROL/calls/$CALL/about"
echo "$HOST" >"$CONTROL/calls/$CALL/host"
TASK=$RALPH_TASK_TITLE

# Writes a file named after the task.
work() { echo "$TASK" >"$TASK.txt"; }

# Ticks this task's box, or that of the title given. Titles are plain words.
tick() {
  text=$(sed -E "s/\[ \] (.* )?${1:-$TASK}( .*)?\$/[x] \1${1:-$TASK}\2/" "$RALPH_TASK_FILE")
  printf '%s\n' "$text" >"$RALPH_TASK_FILE"
}

# `edit SCRIPT FILE` stands for sed -i, whose arguments differ between GNU and BSD.
edit() {
  text=$(sed "$1" "$2")
  printf '%s\n' "$text" >"$2"
}

# Runs a command in a session of its own. macOS has no setsid(1).
in_new_session() { perl -MPOSIX -e 'setsid; exec @ARGV' "$@"; }

# Locks an open file descriptor until its last holder ends, or fails at once. macOS has no flock(1).
try_lock() { perl -e 'open my $file, ">&=", shift or die; exit !flock $file, 6' "$1"; }

# Waits until the test releases this name.
hold() {
  echo $$ >"$CONTROL/held-$1"
  until [ -e "$CONTROL/released-$1" ] || [ ! -e "$CONTROL" ]; do sleep 0.1; done
}

# The rest print what Claude Code would, for --agent-output claude. `spend N` shows N input tokens, at $1 a million.
spend() {
  STEP=$((STEP + 1))
  printf '{"type":"assistant","message":{"id":"m%s","model":"claude-haiku-4-5","content":[],"usage":{"input_tokens":%s,"output_tokens":0}}}\n' "$STEP" "$1"
}

# `bill USD [TEXT]` ends the call well, and `fail TEXT` ends it with an error.
bill() {
  printf '{"type":"result","subtype":"success","is_error":false,"result":"%s","total_cost_usd":%s,"usage":{"input_tokens":100,"output_tokens":10}}\n' "${2:-Done.}" "$1"
}
fail() {
  printf '{"type":"result","subtype":"success","is_error":true,"result":"%s","total_cost_usd":0}\n' "$1"
  exit 1
}
