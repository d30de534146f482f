import type { Project } from '../../project/project.js';
import { loadLogin, type Login, saveLogin, stateFile } from './state-file.js';
import { statePathFor } from './state-path.js';

/** A role's login on disk. The usual file is the config's, and a run under QA_BASE_URL never takes it from another app. */
export class SavedLogin {
  readonly file: string;
  private readonly usual: string;
  private readonly origin: string;

  constructor({ root, config }: Project, role: string) {
    this.usual = stateFile(root, role);
    this.file = statePathFor(this.usual);
    this.origin = new URL(config.baseUrl).origin;
  }

  async load(): Promise<Login | undefined> {
    if (this.file === this.usual) return loadLogin(this.file);
    const usual = await loadLogin(this.usual).catch(() => undefined);
    if (usual?.savedFor === this.origin) return usual;
    return (await loadLogin(this.file)) ?? (usual?.savedFor === undefined ? usual : undefined);
  }

  async save(login: Login): Promise<void> {
    const stamped = { ...login, savedFor: this.origin };
    saveLogin(this.file, stamped);
    if (this.file === this.usual) return;
    const isFree = await loadLogin(this.usual).then(
      (usual) => !usual || usual.savedFor === this.origin,
      () => false,
    );
    if (isFree) saveLogin(this.usual, stamped);
  }
}
