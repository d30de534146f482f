/** Where the reader is. It lives in the URL's fragment, so links, Back and reloading work from disk too. */
export interface PageAddress {
  view?: string | undefined;
  run?: string | undefined;
  ticket?: string | undefined;
  criterion?: string | undefined;
  /** The runs to compare. */
  from?: string | undefined;
  to?: string | undefined;
  job?: string | undefined;
}

export function currentAddress(): PageAddress {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function href(address: PageAddress): string {
  const given = Object.entries(address).filter((pair): pair is [string, string] => pair[1] !== undefined);
  return `#${new URLSearchParams(given).toString()}`;
}
