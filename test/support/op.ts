import { standInOp, type OpFailure } from '../../fixtures/op/stand-in.js';
import { scratch } from './scratch.js';

/** A stand-in `op` for one test. Its vault lies outside the project, so a search for leaks does not find it. */
export function startOp(fields: Record<string, string>, failure?: OpFailure) {
  return standInOp(scratch(), { fields, failure });
}
