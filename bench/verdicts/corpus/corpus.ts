import type { CorpusApp, Scene, Variant } from './case.js';
import { DOKUWIKI, GITEA, NODE_RED } from './real-apps.js';
import { SHOP_WRITES } from './shop-writes.js';
import { SHOP } from './shop.js';

/** The truths are model-labelled: they follow from the apps' seeded content and the defects that are switched on. */
export const CORPUS: Record<CorpusApp, Scene[]> = {
  shop: [...SHOP, ...SHOP_WRITES],
  gitea: GITEA,
  'node-red': NODE_RED,
  dokuwiki: DOKUWIKI,
};

export const CORPUS_APPS = Object.keys(CORPUS) as CorpusApp[];

/** What to switch on in an app. The working shop's list is right but slow. */
export function defectsOf(app: CorpusApp, variant: Variant): string[] {
  if (variant === 'working') return app === 'shop' ? ['slow-list'] : [];
  return [...new Set(CORPUS[app].flatMap(({ cases }) => cases.flatMap(({ defect }) => defect ?? [])))];
}
