#!/bin/sh
# Usage: run.sh LOG PROGRAM...   runs cmocka programs and notes each test's outcome in LOG
#        run.sh --total LOG      prints the totals, and fails if any test did
if [ "$1" = --total ]; then
    passed=$(grep -c '^passed' "$2") failed=$(grep -c '^failed' "$2")
    grep -v '^passed' "$2"
    rm -f "$2"
    echo "$passed passed, $failed failed"
    [ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
    exit
fi

log=$1
shift
# The tests run make themselves, as a user would.
unset MAKEFLAGS MFLAGS MAKELEVEL ONLY BUILD TEST_LOG
# A developer's own tuning file must not change them.
export MMULT_TUNING_FILE=/dev/null
for program; do
    echo "== $program"
    start=$(date +%s)
    { "$program" 2>&1; echo "exit status $?"; } | tee "$log.out" | grep -v -e '^\[ RUN ' -e '^exit status 0'
    sed -n -e "s|^\[       OK \]|passed: $program|p" "$log.out" >>"$log"
    sed -n -e "s|^\[  FAILED  \] \([^ ]*\)$|failed: $program \1|p" \
        -e "s|^\[  SKIPPED \] \([^ ]*\)$|skipped: $program \1|p" "$log.out" | sort -u >>"$log"
    if [ "$(tail -n 1 "$log.out")" != 'exit status 0' ] && ! grep -q "^failed: $program " "$log"; then
        echo "failed: $program $(tail -n 1 "$log.out")" >>"$log"
    fi
    rm -f "$log.out"
    echo "   $(($(date +%s) - start)) s"
done
