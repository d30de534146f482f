import { describeTarget } from '../locators/describe.js';
import type { Playable } from '../locators/locate.js';
import type { Step } from './schema.js';
import { describeSimulation } from '../simulation/describe.js';

const at = (point?: { x: number; y: number }): string => (point ? ` at ${point.x}, ${point.y}` : '');

export function describeStep(step: Playable<Step>): string {
  const target =
    'target' in step && step.target
      ? describeTarget(step.target) + at('position' in step ? step.position : undefined)
      : '';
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
      return `Drag ${target} to ${describeTarget(step.to)}${at(step.toPosition)}`;
    case 'scroll': {
      const way = (pixels = 0, back: string, forth: string): string[] =>
        pixels === 0 ? [] : [`${Math.abs(pixels)} px ${pixels < 0 ? back : forth}`];
      const ways = [...way(step.y, 'up', 'down'), ...way(step.x, 'left', 'right')].join(' and ');
      return ways ? `Scroll ${target || 'the page'} ${ways}` : `Scroll to ${target}`;
    }
    case 'type':
      return `${step.paste ? 'Paste' : 'Type'} "${step.text}" into ${target}${enter}`;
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
    case 'read':
      return `Note the ${step.as ?? 'text'} of ${step.column ? `column "${step.column}" in ` : ''}${target} as ${step.name}`;
    case 'resize':
      return `Resize the window to ${step.width}×${step.height}`;
    case 'media':
      return `Switch to ${[step.media, step.colorScheme].filter(Boolean).join(', ') || 'default'} styles`;
    case 'simulate':
      return describeSimulation(step);
    case 'role':
      return `Continue as ${step.role}, in that user's own browser`;
    case 'mail':
      return `${step.shape === undefined ? 'Read the code' : `Open the link ${step.shape}`} in the e-mail to ${step.address}`;
    case 'tab': {
      const which = step.index === undefined ? 'the tab' : `tab ${step.index + 1}`;
      return { new: 'Open a new tab', select: `Switch to ${which}`, close: `Close ${which}` }[step.do];
    }
    case 'wait':
      if (step.text !== undefined) return `Wait for "${step.text}"`;
      return step.textGone === undefined ? `Wait ${step.seconds ?? 0} s` : `Wait until "${step.textGone}" is gone`;
  }
}
