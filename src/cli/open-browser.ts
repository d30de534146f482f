import open from 'open';

/** Opens a file or URL in the user's browser. Says false where nobody is at a screen to see it. */
export async function openInBrowser(target: string): Promise<boolean> {
  const { CI, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, BROWSER } = process.env;
  const hasScreen = process.platform === 'darwin' || DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME || BROWSER;
  if (CI || !hasScreen) return false;
  return open(target).then(
    (opener) => opener.on('error', () => {}).pid !== undefined,
    () => false,
  );
}
