// GraphQL, and many other APIs, answer a request that failed with 200.
import { bounded } from '../../../browser/bounded.js';
import type { BrowserEvent } from '../../../browser/guarded.js';
import { responseOf } from '../../../browser/observe.js';
import { parseJson } from '../../../or-undefined.js';
import type { Doubt } from '../kind.js';

const LARGEST = 1e6;
const WAIT_MS = 1000;

/** The field by which an answer says that it failed. Its value is not told, as it may be a secret. */
function failureIn(answer: unknown): string | undefined {
  if (typeof answer !== 'object' || answer === null) return undefined;
  const fields = answer as Record<string, unknown>;
  const isGiven = (value: unknown): boolean =>
    typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : Boolean(value);
  const error = ['errors', 'error'].find((name) => isGiven(fields[name]));
  const denial = ['success', 'ok'].find((name) => fields[name] === false);
  const status = /^(error|fail(ed|ure)?)$/i.exec(typeof fields.status === 'string' ? fields.status : '');
  return (
    (error && `"${error}"`) ?? (denial && `"${denial}": false`) ?? (status ? `"status": "${status[0]}"` : undefined)
  );
}

/** For a check that a request was answered with a status that says it worked. */
export async function doubtAboutAnswer(event: BrowserEvent): Promise<Doubt | undefined> {
  const response = responseOf(event);
  const { 'content-type': type = '', 'content-length': length } = response?.headers() ?? {};
  if (!response?.ok() || !/json\s*(;|$)/.test(type) || Number(length) > LARGEST) return undefined;
  // The browser drops a body with its page, and one that is streamed need not end.
  const text = await bounded(response.text(), WAIT_MS);
  const failure = text && text.length <= LARGEST && failureIn(parseJson(text));
  if (!failure) return undefined;
  return {
    though: `the body of its answer has ${failure}`,
    remedy: 'If the request had to work, check what it should have changed.',
  };
}
