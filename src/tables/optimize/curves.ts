import type { Curve } from './piece.js';

/** A space-filling curve within one box: it halves the box along an axis, and passes through one half and then the other. */
export interface Course {
  readonly axis: number;
  /** Whether it starts with the half that has the higher values. */
  readonly descends: boolean;
  /** How it goes on within the half that it visits first (0) or second (1). */
  within(half: 0 | 1): Course;
}

/** The axes take turns, so a box's position on the curve is the interleaved bits of its ranks. */
function zOrder(axes: number, axis: number): Course {
  return { axis, descends: false, within: () => zOrder(axes, (axis + 1) % axes) };
}

/** Where a Hilbert curve enters a box, as a bit for each axis, and the axis along which it leaves. */
interface Orientation {
  readonly entry: number;
  readonly direction: number;
}

const gray = (index: number): number => index ^ (index >> 1);
const trailingOnes = (bits: number): number => 31 - Math.clz32(~bits & (bits + 1));

/** The orientation within the corner of a box that is visited `index`th. */
function turn(axes: number, { entry, direction }: Orientation, index: number): Orientation {
  const shift = (direction + 1) % axes;
  const corner = index === 0 ? 0 : gray((index - 1) & ~1);
  const rotated = ((corner << shift) | (corner >> (axes - shift))) & (2 ** axes - 1);
  const along = index === 0 ? 0 : trailingOnes(index % 2 === 0 ? index - 1 : index);
  return { entry: entry ^ rotated, direction: (direction + along + 1) % axes };
}

/** Visits a box's corners in Gray code order, so each touches the last. `index` has the `decided` leading bits of a corner's. */
function hilbert(axes: number, orientation: Orientation, decided: number, index: number): Course {
  if (decided === axes) return hilbert(axes, turn(axes, orientation, index), 0, 0);
  const axis = (orientation.direction + axes - decided) % axes;
  return {
    axis,
    descends: ((index ^ (orientation.entry >> axis)) & 1) === 1,
    within: (half) => hilbert(axes, orientation, decided + 1, index * 2 + half),
  };
}

export function startOf(curve: Curve, axes: number): Course {
  return curve === 'zorder' ? zOrder(axes, 0) : hilbert(axes, { entry: 0, direction: 0 }, 0, 0);
}
