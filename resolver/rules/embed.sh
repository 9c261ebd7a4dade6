#!/bin/sh
# embed.sh NAME FILE...: prints the files as the C array that builtin.h declares. Comment lines become empty.
set -eu
echo '#include "rules/builtin.h"'
echo "const struct builtin_file $1[] = {"
shift
for file; do
	echo "{ STR_INIT(\"${file##*/}\"), STR_INIT("
	sed -e 's/^ *#.*//' -e 's/[\\"]/\\&/g' -e 's/.*/"&\\n"/' "$file"
	echo ') },'
done
echo '{ 0 } };'
