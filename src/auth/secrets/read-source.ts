import { Redactor } from '../../redact/redactor.js';
import { Secrets } from './secrets.js';

/** Reads `op://…`, `env:NAME` or plain text outside a run. The caller keeps the value out of its output. */
export function sourceReader(seconds: number): (source: string) => Promise<string> {
  const secrets = new Secrets(new Redactor(), { seconds });
  return (source) => secrets.plain(source);
}
