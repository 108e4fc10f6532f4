#!/bin/sh
# Creates the namespace `default` if it is missing. The first worker adds the search attributes.
set -u

# The port opens a little before the server can answer.
for _ in $(seq 30); do
  temporal operator namespace describe --namespace default >/dev/null 2>&1 && exit 0
  temporal operator namespace create --namespace default --retention 2160h
  sleep 2
done
exit 1
