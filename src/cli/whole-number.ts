import { InvalidArgumentError } from 'commander';

/** Reads an option's value. `advice` is shown for anything but a whole number in the range. */
export function wholeNumber(advice: string, least = 0, most = Infinity): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most) throw new InvalidArgumentError(advice);
    return Number(text);
  };
}
