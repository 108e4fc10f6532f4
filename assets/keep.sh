#!/bin/sh
# Keeps one part of the local runtime alive.
# usage: keep.sh PREFIX COMMAND...   (writes PREFIX.pid and PREFIX.log)
prefix=$1
shift
quick=0
# A runtime whose folder was deleted has nothing left to serve.
while [ -e "$prefix.log" ]; do
  began=$(command -p date +%s)
  "$@" >>"$prefix.log" 2>&1 &
  # On a full disk the part runs all the same, and its pid is written once there is room.
  until echo $! >"$prefix.pid" || ! kill -0 $!; do command -p sleep 1; done
  wait $!
  echo "ended with status $?" >>"$prefix.log"
  if [ $(($(command -p date +%s) - began)) -lt 5 ]; then quick=$((quick + 1)); else quick=0; fi
  # Restart at once, unless it keeps dying as it starts.
  if [ $quick -gt 3 ]; then command -p sleep 2; fi
done
