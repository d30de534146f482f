import { vi } from 'vitest';

// A worker serves many files, so that it loads Playwright and other packages once. Our own modules start anew for each.
vi.resetModules();
