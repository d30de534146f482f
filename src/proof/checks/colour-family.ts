export const COLOUR_FAMILIES = 'red orange yellow green teal blue purple pink brown gray black white'.split(' ');

/** In degrees. Neighbours overlap, since people disagree about a colour such as amber. */
const HUES: Record<string, [from: number, to: number]> = {
  red: [340, 375],
  orange: [14, 46],
  yellow: [42, 68],
  green: [68, 172],
  teal: [160, 195],
  blue: [185, 255],
  purple: [250, 310],
  pink: [300, 352],
};

/** The names that a person would accept for `rgba(r, g, b, a)` on a white page, the likeliest first. */
export function familiesOf(colour: string): string[] {
  const [, ...channels] = /^rgba\((\d+), (\d+), (\d+), ([\d.]+)\)$/.exec(colour) ?? [];
  const alpha = Number(channels.pop());
  if (!(alpha >= 0.05)) return [];
  const [red, green, blue] = channels.map((one) => (Number(one) / 255) * alpha + 1 - alpha) as [number, number, number];
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  const [chroma, lightness] = [most - least, (most + least) / 2];
  const saturation = chroma / (1 - Math.abs(2 * lightness - 1) || 1);
  // The greys of most palettes have a tint.
  if (chroma < 0.035 || (saturation < 0.26 && chroma < 0.2) || (lightness < 0.2 && chroma < 0.12)) {
    return [
      lightness < 0.22 && 'black',
      lightness > 0.95 && 'white',
      lightness > 0.13 && lightness < 0.975 && 'gray',
    ].filter((name) => name !== false);
  }
  const sector =
    most === red ? (green - blue) / chroma : most === green ? (blue - red) / chroma + 2 : (red - green) / chroma + 4;
  const hue = (sector * 60 + 360) % 360;
  const names = Object.keys(HUES).filter((name) =>
    [hue, hue + 360].some((at) => at >= HUES[name]![0] && at <= HUES[name]![1]),
  );
  if (names.includes('red') && lightness > 0.75) names.push('pink');
  if (hue >= 10 && hue <= 50 && lightness < 0.42) return most < 0.6 ? ['brown'] : [...names, 'brown'];
  return names;
}
