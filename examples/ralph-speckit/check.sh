#!/bin/sh
# Each line of input.txt must become the same line of expected.txt.
sed -E -f html.sed input.txt | diff expected.txt -
