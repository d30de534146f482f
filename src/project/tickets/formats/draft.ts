import { quote, type Problem } from '../../input/problem.js';
import type { Ticket } from '../ticket.js';

/** Something that a reader decided, and that the ticket's author may want to know. */
export interface Note {
  line: number;
  text: string;
}

/** A note that begins with the words that it is about. */
export function noteOn({ from, text }: { from: number; text: string }, decision: string): Note {
  return { line: from, text: `${quote(text)} ${decision}` };
}

/** A ticket as its file gives it, before its settings are checked. */
export interface Draft extends Pick<Ticket, 'id' | 'title' | 'description' | 'criteria' | 'unreviewed' | 'line'> {
  /** Absent when they could not be read. */
  settings?: unknown;
  lineOf?: (path: PropertyKey[]) => number;
  notes: Note[];
  problems: Omit<Problem, 'file'>[];
}

/** What a reader makes of one file. */
export interface Reading {
  drafts: Draft[];
  notes?: Note[];
  /** Why the file gave no tickets. */
  problem?: Omit<Problem, 'file'>;
  /** The file does not look like it was meant as a ticket, so a folder may hold it. */
  stray?: boolean;
}

/** The reading of a file that gives no tickets. */
export function unread(cause: string, remedy: string, line?: number): Reading {
  return { drafts: [], problem: { line, cause, remedy } };
}

/** Makes an id of a file's name or a title. */
export function slug(text: string): string {
  const words = text.normalize('NFC').match(/[\p{L}\p{M}\p{N}_.-]+/gu) ?? [];
  return words
    .filter((word) => word !== '-')
    .join('-')
    .replace(/\.{2,}/g, '.')
    .replace(/^[_.-]+|\.$/g, '');
}

/** For files with many tickets and no ids. It depends on the title alone, so reordering keeps recordings valid. */
export function idFromTitle(stem: string, title: string): string {
  return slug(`${slug(stem).slice(0, 25)}-${slug(title.toLowerCase().replaceAll('.', ' '))}`.slice(0, 80));
}
