import type { Run } from '../../record/schema.js';
import { headline } from '../triage.js';

document.body.textContent = headline(JSON.parse(document.querySelector('#run')?.textContent ?? '') as Run);
