import type { Stats } from 'fs'; // files
import { type Item, load, save as store } from './store';
import path = require('path');

export type Id = string | number | null;
type Mode =
  | 'read' // first
  | 'write'
  | /* rare */ 'append'
  | undefined;
type Both<A, B extends object = {}> = A & B & { tag: [A, B, ...string[]] };
type Keys<T> = { readonly [K in keyof T]?: T[K] extends Array<infer U> ? U : `a-${K}` };

interface Shelf<T> extends Base, Sized<T> {
  readonly id: Id; // key
  label?: string,
  find(id: Id, strict?: boolean): T
  [extra: string]: unknown;
}

const enum Level { Low, High = 2, 'very high' }

declare function log(text: string, ...rest: unknown[]): void;

@Service({ name: 'cart' })
export abstract class Cart<T> extends Store<T> implements Shelf<T>, Closable {
  private static count = 0;
  @Input() protected items?: Map<Id, T>;
  owner!: User; // later
  abstract total(): number;

  constructor(private readonly rate: number, @Inject(Tax) public tax = 0, note?) {
    super();
  }

  add(item: T): void;
  @Logged()
  public async add(item: T, times: number = 1): Promise<void> {
    let left: number = times, found;
    const all = new Set<T>(await load<T[]>(this.owner!.id) as T[]);
    while (left-- > 0 && all.size! < 9) all.add(<T>item);
    found = { a: 1 } satisfies Shape;
  }
}

namespace Tools {
  export const twice = <N,>(n: N): N[] => [n, n];
  export function stat(file: string): import('fs').Stats { return store(file) }
}

export type { Mode, Both };
