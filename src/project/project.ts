import type { Config } from './config/schema.js';

export interface Project {
  /** The absolute path of the folder that holds `.qa/`. */
  root: string;
  config: Config;
}
