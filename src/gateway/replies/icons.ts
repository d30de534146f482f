import { iconIn } from '../../proof/in-page/icon.js';
import type { AgentPageSession } from '../../proof/session/agent-page-session.js';
import { everyNode, type SnapshotNode } from '../../proof/session/snapshot.js';

const MOST = 60;
const LOOK_MS = 1000;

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
