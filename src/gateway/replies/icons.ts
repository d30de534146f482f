import type { AgentPageSession } from '../../proof/session/agent-page-session.js';
import { everyNode, type SnapshotNode } from '../../proof/session/snapshot.js';

const MOST = 60;
const LOOK_MS = 1000;

/** Runs in the page. A selector for the icon in a control, by what icon libraries put on it. */
function iconIn(control: Element): { icon: string; filled?: true } | undefined {
  for (const icon of control.querySelectorAll('svg, i, img, [class*=icon i]')) {
    const attribute = ['data-icon', 'data-testid'].find((name) => /^[\w-]{1,40}$/.test(icon.getAttribute(name) ?? ''));
    const named = /^(lucide|feather|octicon|anticon|glyphicon|tabler-icon|icon|fa|bi|mdi|ri|ph|pi|ti)-[\w-]{2,40}$/;
    const name = [...icon.classList].findLast((token) => named.test(token));
    if (!attribute && !name) continue;
    // An outline that a style has filled in, such as a star of a rating.
    const isFilled = icon.matches('[fill=none]') && !/^(none|rgba\(.*, 0\))$/.test(getComputedStyle(icon).fill);
    const selector = attribute ? `[${attribute}=${icon.getAttribute(attribute)}]` : `.${name}`;
    return { icon: selector, ...(isFilled && { filled: true }) };
  }
  return undefined;
}

/** Tells which icon each nameless button or link shows. An agent would otherwise spend a turn to find out. */
export async function addIcons(session: AgentPageSession, snapshot: SnapshotNode[]): Promise<void> {
  const isNameless = (node: SnapshotNode): boolean => everyNode([node]).every(({ name, text }) => !name && !text);
  const controls = everyNode(snapshot).filter(
    (node) => /^(button|link)$/.test(node.role) && node.ref && isNameless(node),
  );
  const look = async (node: SnapshotNode): Promise<void> => {
    const icon = await session
      .locate(node.ref!)
      .evaluate(iconIn, undefined, { timeout: LOOK_MS })
      .catch(() => undefined);
    Object.assign(node, icon);
  };
  await Promise.all(controls.slice(0, MOST).map(look));
}
