export interface Pending {
  /** Whether the user's last input has given a worker something that it has not answered, or set a script animating. */
  isWorkingOnInput(): boolean;
}

/** What an input has set going that has no time at which it is due. */
export function pending(): Pending {
  /** The pointer's arrival may begin an animation, just before its click does. */
  const LEAD_MS = 300;
  const PAUSE_MS = 50;
  const now = Date.now;
  const asked = new Set<Worker>();
  const frames = new Set<number>();
  let input: { at: number; address: string } | undefined;
  let [loopBeganAt, framedAt] = [0, 0];
  const isLooping = (): boolean => frames.size > 0 || now() - framedAt < PAUSE_MS;

  const [request, cancel] = [requestAnimationFrame.bind(window), cancelAnimationFrame.bind(window)];
  window.requestAnimationFrame = (callback) => {
    if (!isLooping()) loopBeganAt = now();
    const id = request((time) => {
      frames.delete(id);
      framedAt = now();
      callback(time);
    });
    frames.add(id);
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    frames.delete(id);
    cancel(id);
  };

  // oxlint-disable-next-line typescript/unbound-method
  Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
    apply(post, worker: Worker, given) {
      Reflect.apply(post, worker, given);
      if (asked.size === asked.add(worker).size) return;
      for (const type of ['message', 'error'])
        worker.addEventListener(type, () => asked.delete(worker), { once: true });
    },
  });
  // oxlint-disable-next-line typescript/unbound-method
  Worker.prototype.terminate = new Proxy(Worker.prototype.terminate, {
    apply(terminate, worker: Worker) {
      asked.delete(worker);
      terminate.call(worker);
    },
  });

  function noteInput({ isTrusted }: Event): void {
    if (!isTrusted) return;
    input = { at: now(), address: location.href };
    asked.clear();
  }
  for (const type of ['pointerdown', 'keydown', 'beforeinput']) addEventListener(type, noteInput, true);

  return {
    isWorkingOnInput: () =>
      input !== undefined &&
      (asked.size > 0 || (input.address === location.href && isLooping() && loopBeganAt > input.at - LEAD_MS)),
  };
}
