/** Runs in every page before its own scripts. Says when the browser denies the page something. */
export function reportDenials(binding: string): void {
  const scope = window as unknown as Record<string, (news: string, what: string) => Promise<void>>;
  const denied = (name: string, setting = `permissions: [${name}]`): void => {
    const what = `the permission for ${name}, which was denied. What needs it is blocked, not failed, until the ticket sets \`${setting}\``;
    scope[binding]?.('asked', what).catch(() => undefined);
  };

  for (const method of ['getCurrentPosition', 'watchPosition'] as const) {
    const original = navigator.geolocation[method].bind(navigator.geolocation);
    Object.assign(navigator.geolocation, {
      [method]: (found: PositionCallback, failed?: PositionErrorCallback | null, options?: PositionOptions) =>
        original(
          found,
          (error) => {
            if (error.code === error.PERMISSION_DENIED) denied('geolocation', 'geolocation');
            failed?.(error);
          },
          options,
        ),
    });
  }

  if (typeof Notification === 'function') {
    const ask = Notification.requestPermission.bind(Notification);
    Notification.requestPermission = async (callback) => {
      const answer = await ask(callback);
      if (answer !== 'granted') denied('notifications');
      return answer;
    };
  }

  const { mediaDevices } = navigator as Partial<Navigator>;
  if (mediaDevices) {
    const open = mediaDevices.getUserMedia.bind(mediaDevices);
    mediaDevices.getUserMedia = (wanted) =>
      open(wanted).catch(async (error: unknown) => {
        const name = wanted?.video ? 'camera' : 'microphone';
        if ((await navigator.permissions.query({ name })).state !== 'granted') denied(name);
        throw error;
      });
  }
}
