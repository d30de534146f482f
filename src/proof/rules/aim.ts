import { aim } from '../checks/aim.js';
import { Malformed } from '../checks/kind.js';
import { elementsOf } from '../locators/durable.js';
import type { AgentPageSession } from '../session/agent-page-session.js';
import { tidy } from '../text/words.js';
import { assertWay } from './read.js';
import type { Source, SourceRequest } from './source.js';

const RESERVED =
  /^(true|false|null|in|as|if|else|for|let|var|const|int|bool|string|list|map|type|number|double|qa[A-Z]\w*)$/;

/** Where a value is, by a durable target that does not lean on what the value happens to be now. */
export async function aimSource(session: AgentPageSession, name: string, request: SourceRequest): Promise<Source> {
  if (!/^[a-z]\w{0,39}$/i.test(name) || RESERVED.test(name) || Object.hasOwn(session.variables, name))
    throw new Malformed(`"${name}" cannot name a value. Use another word, such as totalBefore.`);
  const [as, column, after] = [request.as, request.column, request.after].map((text) => text?.trim() || undefined);
  assertWay(as);
  const given = session.fillTarget(request.target);
  const isMany = request.all === true || as === 'count';
  const shownNow = async (): Promise<string[]> => {
    const { element } = await elementsOf(session.locate(given)).catch(() => ({ element: undefined }));
    const text = tidy((await element?.textContent()) ?? '');
    // A text that is not the value may well be what names its element.
    return text && /^(|text|number|date|duration)$/.test(as ?? '') ? [text] : [];
  };
  // It is aimed as a check that reads the same is. A count takes a selector's matches, where a list takes a table's rows.
  const many = { kind: as === 'count' && !column ? 'count' : 'order' };
  const like = isMany ? many : { kind: 'value', expected: await shownNow() };
  const { target, items } = await aim(session, given, { criterion: 1, ...like });
  return { name, target: target!, items, as, all: request.all || undefined, column, after };
}
