export interface Media {
  /** Of a player or a canvas, or of the only one in the element. Undefined while it cannot be told yet. */
  mediaState(element: Element, name: string): boolean | 'pending' | undefined;
}

export function media(): Media {
  // WebGL discards its picture once that is on screen, and would read as blank.
  // oxlint-disable-next-line typescript/unbound-method
  HTMLCanvasElement.prototype.getContext = new Proxy(HTMLCanvasElement.prototype.getContext, {
    apply: (get, canvas, [type, options]: [string, object?]) =>
      Reflect.apply(get, canvas, [type, /webgl/.test(type) ? { ...options, preserveDrawingBuffer: true } : options]),
  });
  const probes = new Map<string, HTMLMediaElement>();

  function isPainted(canvas: HTMLCanvasElement): boolean {
    if (canvas.width * canvas.height === 0) return false;
    const [width, height] = [Math.min(canvas.width, 2000), Math.min(canvas.height, 2000)];
    const copy = new OffscreenCanvas(width, height).getContext('2d')!;
    copy.drawImage(canvas, 0, 0, width, height);
    try {
      const { data } = copy.getImageData(0, 0, width, height);
      const pixels = new Uint32Array(data.buffer);
      // One flat colour is only a background, unless it is a vivid one.
      const first = [...data.subarray(0, 3)];
      return pixels.some((pixel) => pixel !== pixels[0]) || Math.max(...first) - Math.min(...first) > 100;
    } catch {
      // Only an image from another origin, drawn on it, makes it unreadable.
      return true;
    }
  }

  function isPlayable(player: HTMLMediaElement): boolean | 'pending' {
    if (player.error || player.networkState === player.NETWORK_NO_SOURCE) return false;
    if (player.readyState >= player.HAVE_METADATA) return player.duration > 0;
    if (!player.currentSrc) return false;
    if (player.preload !== 'none') return 'pending';
    // It loads nothing until it is played, so a copy does.
    const probe = probes.get(player.currentSrc) ?? new Audio(player.currentSrc);
    probes.set(player.currentSrc, probe);
    return probe.error ? false : probe.readyState >= probe.HAVE_METADATA ? probe.duration > 0 : 'pending';
  }

  return {
    mediaState(element, name) {
      const sort = name === 'painted' || name === 'blank' ? 'canvas' : 'audio,video';
      const all = element.matches(sort) ? [element] : [...element.querySelectorAll(sort)];
      const [one] = all;
      if (one instanceof HTMLCanvasElement)
        return (all as HTMLCanvasElement[]).some(isPainted) === (name === 'painted');
      if (!(one instanceof HTMLMediaElement) || all.length > 1) return undefined;
      if (name === 'playable') return isPlayable(one);
      if (name === 'paused') return one.paused;
      return !one.paused && !one.ended && !one.error && one.readyState >= one.HAVE_FUTURE_DATA && one.currentTime > 0;
    },
  };
}
