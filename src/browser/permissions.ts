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
    // The headless shell cannot ask, so the browser is started to say yes, and the ticket's list is applied here.
    mediaDevices.getUserMedia = async (wanted) => {
      const names = [wanted?.video && 'camera', wanted?.audio && 'microphone'].filter(Boolean) as PermissionName[];
      for (const name of names) {
        if ((await navigator.permissions.query({ name })).state === 'granted') continue;
        denied(name);
        throw new DOMException('Permission denied', 'NotAllowedError');
      }
      return open(wanted);
    };
  }
}

/** Runs in every page that may show notifications. The headless shell says "denied" here whatever it has granted. */
export function showNotificationsGranted(): void {
  if (typeof Notification === 'function')
    Object.defineProperty(Notification, 'permission', { get: () => 'granted', configurable: true });
}
