import path from 'node:path';
import { glob } from 'tinyglobby';
import { changesSince, hashOf } from '../checkout.js';
import { isWithin } from '../waves/scope.js';
import type { ReviewLoop, Seal, TicketGate, End, ReviewStep } from './state.js';

const OUTPUT = ['auth', 'runs', 'locks', 'reports', 'screenshots', 'traces', '.gitignore'];

export async function sealOf({ home, sealed }: TicketGate): Promise<Seal> {
  const inside = await glob('**', { cwd: home, absolute: true, dot: true, ignore: [...OUTPUT, '**/node_modules'] });
  const seal: Seal = new Map();
  for (const file of [...inside, ...sealed]) seal.set(file, await hashOf(file));
  return seal;
}

/** The sandbox keeps jobs from these files. This also catches code of theirs that ran outside it, such as the app. */
async function checkSeal(loop: ReviewLoop, ticket: TicketGate, except?: string): Promise<End | undefined> {
  const [before, now] = [loop.seal!, await sealOf(ticket)];
  loop.seal = now;
  const broken = [...new Set([...before.keys(), ...now.keys()])]
    .filter((file) => before.get(file) !== now.get(file) && !(except && isWithin(file, except)))
    .map((file) => path.relative(loop.crew.settings.cwd, file));
  if (broken.length === 0) return undefined;
  const reason = `What decides the verdict was changed while the team worked, so no verdict counts: ${broken.join(', ')}.`;
  return { outcome: 'failed', reason };
}

export async function runTicket(loop: ReviewLoop): Promise<ReviewStep | End> {
  const { crew, state, rounds } = loop;
  const ticket = loop.ticket!;
  const tampered = await checkSeal(loop, ticket);
  if (tampered) return tampered;
  // Only a resumed loop can find code here that no reviewer has seen.
  const unseen = loop.steps === 0 ? await changesSince(state.reviewed!) : [];
  if (unseen.some((change) => !isWithin(change.path, ticket.home))) return 'review';

  crew.say(`Running ${ticket.id} in the browser`);
  const run = await ticket.run(state.dir, crew.signal);
  const tamperedSince = await checkSeal(loop, ticket, path.join(ticket.home, 'recordings'));
  if (tamperedSince) return tamperedSince;
  state.ticketRuns.push(run);

  const except = run.quarantined ? ` Quarantined, and not counted: criterion ${run.quarantined.join(', ')}.` : '';
  if (run.verdict === 'pass')
    return { outcome: 'proven', reason: `The reviewer approved, and the recording of ${ticket.id} passes.${except}` };
  if (run.verdict === 'undecided')
    return { outcome: 'undecided', reason: `${ticket.id} is proven neither to pass nor to fail.`, resumable: true };
  const failures = state.ticketRuns.filter(({ verdict }) => verdict === 'fail').length;
  if (failures < rounds) return 'repair';
  return { outcome: 'open', reason: `${ticket.id} still fails, and the limit of runs (${rounds}) is reached.` };
}
