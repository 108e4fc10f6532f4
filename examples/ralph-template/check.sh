#!/bin/sh
# Each line of input.txt must become the same line of expected.txt.
sed -E -f typeset.sed input.txt | diff expected.txt -
