#!/usr/bin/env node
/* Many constructs and layouts, to be edited at random. */
import fallback, { first, second as other } from './parts.js'

const table = {
  name: 'café', // kept
  sizes: [ 1
         , 2
         , 3 ],
  first,
  /* before */ other,
  async *rows(from, to = 9, ...rest) { yield from; yield* rest }
}
;[table, fallback].forEach(item => report(item /* why */, "it's", `a${item}
b`))

class Shelf extends Map {
  static count = 0;
  #top;
  get top() { return this.#top?.[0]?.name }
  constructor() { super(); }
}

function walk(list,depth) {
	var i, seen = new Set,
	    last;
	outer: for (let i = 0; i<list.length; i++) {
		for (const key in list[i]) if (!key) continue outer; else break;
		switch (typeof key) {
		case 'a': report(); break;
		case 'b':
			// falls through
		default:
			debugger
		}
	}
	try { throw new Error(/[/]x/g, - -depth) } catch (error) { return } finally {}
	while (last) {
	}
	return (last, {}, []);
}

export default function View({ title, rows: [head, , tail] }) {
  return <ul className='list' hidden
             onClick={function () {}}>
    {title}: text
    <li {...head} />
  </ul>;
}
export { walk, Shelf as Store };
