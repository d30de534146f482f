import * as z from 'zod';
import { targetSchema } from '../locators/target.js';

const how = {
  /** text, number, date, count, ms, a side or length of the box, `style:<property>` or `attribute:<name>`. */
  as: z.string().optional(),
  /** A list, with a value for each match or item. */
  all: z.boolean().optional(),
  /** Of a table's rows, the cells under this header. */
  column: z.string().optional(),
  /** Only the text that follows these words. */
  after: z.string().optional(),
};

/** Where a value is, as an agent says it. */
export const sourceRequestSchema = z.object({ target: z.string(), ...how });

/** Where a value is, as it is stored. */
export const sourceFields = { name: z.string(), target: targetSchema, items: z.boolean().optional(), ...how };
export const sourceSchema = z.strictObject(sourceFields);

export type SourceRequest = z.infer<typeof sourceRequestSchema>;
export type Source = z.infer<typeof sourceSchema>;

/** One value from the page. With neither `text` nor `number`, it is an empty cell. */
export interface Item {
  /** As the page writes it. */
  shown: string;
  text?: string;
  /** Exact, as "19.90" or "21/2". A date is a number of days, and a duration one of hours. */
  number?: string;
  /** The number that a style or an attribute states, as "16px" does. No locale can make it another. */
  measure?: string;
}

export interface Reading {
  name: string;
  items: Item[];
  isList: boolean;
  isCount: boolean;
  /** It is the look of something that did not show. */
  isUnseen?: boolean;
  /** Two readings with the same origin saw one thing at one time, so they cannot differ. */
  origin: string;
}
