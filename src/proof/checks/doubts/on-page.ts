import { isBug } from '../../../errors.js';
import { partsOf } from '../../locators/finder-parts.js';
import type { PageSession } from '../../session/page-session.js';
import { kindOf } from '../catalog.js';
import type { AnyCheck, Doubt, Observation } from '../kind.js';
import { doubtAboutLookalike } from './lookalikes.js';

const UNSEARCHED: Doubt = {
  though: 'the page changed or did not answer while it was searched for anything that speaks against it',
  remedy: 'If it may still have been at work, wait for what it ends with.',
};

/** What speaks against a check that has just held, in the page as it is now. */
export async function doubtsOnPage(session: PageSession, given: AnyCheck, finding: Observation): Promise<Doubt[]> {
  const { target } = given;
  const check = typeof target === 'function' ? { ...given, target: partsOf(target) ?? target } : given;
  const search = async (): Promise<Doubt[]> => {
    if (session.dialog) return [];
    const ofKind = Promise.resolve(kindOf(check).doubt?.(session, check, finding));
    const looks = [doubtAboutLookalike(session, check), ofKind];
    return (await session.ask(Promise.all(looks))).filter((one) => one !== undefined);
  };
  const found = await search()
    .catch(search)
    .catch((error: unknown) => {
      if (isBug(error)) throw error;
      return [UNSEARCHED];
    });
  return finding.doubt ? [finding.doubt, ...found] : found;
}

/** Those that a replay heeds. Its pointer need not be where the agent's was. */
export const lasting = (doubts: Doubt[]): Doubt[] => doubts.filter(({ isOfPointer }) => !isOfPointer);

export const clausesOf = (doubts: Doubt[]): string => doubts.map(({ though }) => though).join(', and ');
