import { h, type Child } from './dom.js';
import { showKeys } from './keys.js';
import { button } from './parts.js';

export function topBar(live: boolean, ...middle: Child[]): HTMLElement {
  const keys = button('Keys', () => showKeys(live), { key: '?' });
  return h('header', 'top', h('span', 'brand', h('b', {}, 'qa'), live ? 'review' : 'report'), middle, keys);
}
