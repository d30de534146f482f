import { KINDS } from './kinds/catalog.js';
import type { AnyCheck } from './kinds/kind.js';
import type { Finder, Playable } from './locate.js';
import type { Step } from './step.js';
import type { Part, Target } from './target.js';

function describePart(part: Part): string {
  const name = part.name === undefined ? '' : ` "${part.name}"`;
  const words = [
    part.role && part.role + name,
    part.label && `field "${part.label}"`,
    part.placeholder && `field "${part.placeholder}"`,
    part.text && `"${part.text}"`,
    part.testId && `[data-testid=${part.testId}]`,
    part.column && `column "${part.column}"`,
    part.css === 'tr' ? 'row' : (part.css ?? part.selector),
    part.containing && `with "${part.containing}"`,
    part.nth !== undefined && (part.nth < 0 ? '(last)' : `(no. ${part.nth + 1})`),
  ];
  return words.filter(Boolean).join(' ');
}

export function describeTarget(target: Target | Finder): string {
  if (typeof target === 'function')
    return String(target)
      .replace(/^.*?=>\s*page\s*\./s, '')
      .replace(/\s+/g, ' ');
  return target.map(describePart).reverse().join(' in ');
}

export function describeStep(step: Playable<Step>): string {
  const target = 'target' in step ? describeTarget(step.target) : '';
  const enter = 'submit' in step && step.submit ? ' and press Enter' : '';
  switch (step.action) {
    case 'goto':
      return `Open ${step.url}`;
    case 'back':
      return 'Go back';
    case 'click': {
      const verb = step.doubleClick
        ? 'Double-click'
        : { left: 'Click', right: 'Right-click', middle: 'Middle-click' }[step.button ?? 'left'];
      return `${verb} ${target}${step.modifiers?.length ? ` with ${step.modifiers.join('+')}` : ''}`;
    }
    case 'hover':
      return `Point at ${target}`;
    case 'drag':
      return `Drag ${target} to ${describeTarget(step.to)}`;
    case 'type':
      return `Type "${step.text}" into ${target}${enter}`;
    case 'credential':
      return `Type the role's ${step.which === 'otp' ? 'one-time code' : step.which} into ${target}${enter}`;
    case 'tick':
      return `${step.checked ? 'Tick' : 'Untick'} ${target}`;
    case 'select':
      return `Choose ${step.values.map((value) => `"${value}"`).join(', ')} in ${target}`;
    case 'press':
      return `Press ${step.key}`;
    case 'upload':
      return step.files.length > 0 ? `Upload ${step.files.join(', ')}` : 'Cancel the file chooser';
    case 'dialog':
      return `${step.accept ? 'Accept' : 'Dismiss'} the dialog${step.text === undefined ? '' : ` with "${step.text}"`}`;
    case 'resize':
      return `Resize the window to ${step.width}×${step.height}`;
    case 'media':
      return `Switch to ${[step.media, step.colorScheme].filter(Boolean).join(', ') || 'default'} styles`;
    case 'tab': {
      const which = step.index === undefined ? 'the tab' : `tab ${step.index + 1}`;
      return { new: 'Open a new tab', select: `Switch to ${which}`, close: `Close ${which}` }[step.do];
    }
    case 'wait':
      if (step.text !== undefined) return `Wait for "${step.text}"`;
      return step.textGone === undefined ? `Wait ${step.seconds ?? 0} s` : `Wait until "${step.textGone}" is gone`;
  }
}

/** What is looked at, such as: text of heading "Orders". */
export function describeCheck(check: AnyCheck): string {
  const target = check.target ? ` of ${describeTarget(check.target)}` : '';
  return KINDS[check.kind].subject(check) + target + (check.other ? ` against ${describeTarget(check.other)}` : '');
}

/** The expected side of a result, such as: not "Error". */
export function describeExpected(check: AnyCheck): string {
  // A variable may stand where a number will.
  const numeric = /^(count|size|request)$/.test(check.kind) && String(check.expected).includes('{{');
  const words = numeric ? String(check.expected) : KINDS[check.kind].expectation(check);
  return check.not ? `not ${words}`.replace(/^not (a|an|any) /, 'no ') : words;
}

/** What is expected, without how the element is found, so that a repaired locator leaves it the same. */
export function describeExpectation(check: AnyCheck): string {
  // What must be visible is told by its words alone, and those are the expectation.
  const last = check.kind === 'visible' && Array.isArray(check.target) ? check.target.at(-1) : undefined;
  const words = last && (last.name ?? last.text ?? last.label ?? last.placeholder ?? last.containing);
  const subject = KINDS[check.kind].subject({ ...check, target: [], items: false });
  return `${words ? `"${words}"` : subject}: ${describeExpected(check)}`;
}
