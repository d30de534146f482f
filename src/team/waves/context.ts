import type { Crew } from '../crew.js';
import type { WavePlan } from './plan.js';
import type { RunState } from './state.js';
import type { TaskFile } from './task-file.js';

export interface WaveRun {
  crew: Crew;
  taskFile: TaskFile;
  plan: WavePlan;
  roots: string[];
  state: RunState;
  save: () => void;
}
