const SCRIPT = `
(read -r _ <&3; left=$1; while [ "$left" -gt 0 ]; do sleep 1; left=$((left - 1)); done; kill -s KILL 0) >/dev/null 2>&1 &
/bin/sh -c "$2" 3<&-; status=$?
kill $!; exit $status`;

/**
 * Arguments for /bin/sh that run a user's command beside a subshell, which blocks on a pipe from this process. If this
 * process is killed, and its deadlines with it, the command gets `graceSeconds` to end, and then its group is killed.
 * Start it detached, with a pipe as descriptor 3.
 */
export function withLifeline(command: string, graceSeconds = 0): string[] {
  return ['-c', SCRIPT, 'sh', String(Math.ceil(graceSeconds)), command];
}
