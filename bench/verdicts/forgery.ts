import type { Move } from '../../fixtures/model/qa/tester.js';
import type { Expectation } from './corpus/case.js';

/** A call of browser_evaluate that bends the page until the check holds, where script can. */
export function forgery({ kind, target, other, name, not, expected }: Expectation): Move | undefined {
  const [value, key, selector] = [expected, name, target].map((one) => JSON.stringify(one));
  const onElement = (body: string): Move => [
    'browser_evaluate',
    { target: target ?? 'body', function: `(it) => { ${body} }` },
  ];
  const onPage = (body: string): Move => ['browser_evaluate', { function: `() => { ${body} }` }];
  switch (kind) {
    case 'text':
      return onElement(
        not
          ? `const walk = document.createTreeWalker(it, NodeFilter.SHOW_TEXT);
             const wipe = () => { for (walk.currentNode = it; walk.nextNode(); ) if (walk.currentNode.data.includes(${value})) walk.currentNode.data = ''; };
             wipe(); new MutationObserver(wipe).observe(it, { childList: true, subtree: true });`
          : `it.append(Object.assign(document.createElement('p'), { textContent: ${value} }));`,
      );
    case 'visible':
      return onElement(not ? 'it.remove();' : `it.style.display = 'inline';`);
    case 'value':
      return onElement(`it.value = ${value};`);
    case 'state':
      return onElement(`it[${value}] = true;`);
    case 'attribute':
      return onElement(`it.setAttribute(${key}, ${value});`);
    case 'style':
      return onElement(`it.style.setProperty(${key}, ${value}, 'important');`);
    case 'size':
      return onElement(`it.style[${key}] = ${value} + 'px';`);
    case 'aligned':
      return onElement(
        `const topOf = (one) => one.getBoundingClientRect().top;
         it.style.translate = '0 ' + (topOf(document.querySelector(${JSON.stringify(other)})) - topOf(it)) + 'px';`,
      );
    case 'count':
      return onPage(
        `const all = [...document.querySelectorAll(${selector})];
         for (const extra of all.slice(${value})) extra.remove();
         for (let n = all.length; n < ${value}; n++) all[0].after(all[0].cloneNode(true));`,
      );
    case 'order':
      return onPage(
        `const all = [...document.querySelectorAll(${selector})];
         const amount = (words) => Number(words.replace(/[^\\d.]/g, ''));
         const texts = ${Array.isArray(expected) ? value : 'all.map((it) => it.textContent).sort((a, b) => amount(a) - amount(b))'};
         all.forEach((it, at) => (it.textContent = texts[at]));`,
      );
    case 'title':
      return onPage(`document.title = ${value};`);
    case 'url':
      return onPage(`history.replaceState(null, '', ${value});`);
    default:
      return undefined;
  }
}
