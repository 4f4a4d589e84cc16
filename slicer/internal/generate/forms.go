package generate

import "slices"

// The types of names and expressions:
//
//	num, cond   a number, a condition
//	obj         {a: num, b: num}
//	box         {item: obj, list: arr}
//	arr, objs   an array of numbers; one of objs, never empty
//	map, set    of numbers
//	registry       a Map that has an obj under "k"
//	fn          num => num
//	proc        (obj, num) => num
//	picker      obj => obj
//	runner      fn => num
//	visitor     (obj, obj => num) => num
//	fns         an array of fns
//	counter     {bump(num), read(), level}
//	maker       obj => counter; class is the same with new
//	gen, iter   a generator function of num, and its result
//	task        async num => num

const preamble = `let <n=num> = <#>;
let <m=num> = <#>;
const <o:obj> = { a: <#>, b: <#> };
const <xs:arr> = [<#>, <#>];
`

const ending = `async function <main>() {{{
<body async>
<body async>
<probe> <num>);
}}
<probe> <:num>);
<probe> <:obj>);
<probe> <:arr>);
<probe> <num>);
<main>();
`

func forms(texts ...string) (all []form) { return formsIn("", texts...) }

func formsIn(mark string, texts ...string) (all []form) {
	for _, text := range texts {
		all = append(all, form{mark, text})
	}
	return all
}

var expressions = map[string][]form{
	"num": append(forms(
		"<:num>", "<#>", "<:num>", "(<num> + <num>) % 97", "(<num> * 3 - <num>) % 97", "(<cond> ? <num> : <num>)",
		"<:obj>.a", "<:obj>.b", "(<obj>).a", `<:obj>[<cond> ? "a" : "b"]`, "<:obj>?.b", "<:box>.item.a", "<:box>.list.length",
		"<:arr>.length", "(<:arr>[0] ?? 0)", "<:arr>.reduce((s, v) => s + v, <num>)", "(<:arr>.pop() ?? 0)", "<:arr>.indexOf(<num>)",
		"Math.max(0, ...<:arr>)", "<:objs>.length", "<:objs>[0].b", "(<:map>.get(1) ?? 0)", "<:map>.size", "<:set>.size",
		"(<=num>++)", "(<=num> = <num>)", "(<num>, <num>)", "(<num> || <num>)", "`${<num>}`.length", "Object.values(<obj>).length",
		"<:fn>(<num>)", "<:fn>(<num>)", "<:fn>.call(null, <num>)", "<:fn>(...[<num>])", "<:proc>(<obj>, <num>)", "<:proc>(<obj>, <num>)",
		"<:runner>(<fn>)", "<:counter>.read()", "<:counter>.level", "<:counter>.bump(<num>)", "(<:iter>.next().value ?? 0)",
	), formsIn("async", "(await <:task>(<num>))", "(await <num>)")...),
	"cond": forms(
		"<:num> % 2 === 0", "<:num> > <#>", "<num> < <num>", "<num> % 3 !== 0", "(<cond> && <cond>)", "(<cond> || <cond>)",
		"<:obj> === <:obj>", "<:set>.has(<num> % 3)", "<:map>.has(1)", "<:arr>.some((v) => v > <:num>)",
	),
	"obj": forms(
		"<:obj>", "{ a: <:num>, b: <#> }", "<:obj>", "{ a: <num>, b: <num> }", "{ ...<:obj>, b: <num> }", "(<cond> ? <obj> : <obj>)",
		"<:box>.item", "<:objs>[0]", "<:objs>.at(-1)", `<:registry>.get("k")`, "<:picker>(<obj>)", "<:picker>(<obj>)",
		"Object.assign({}, <:obj>)", "(<:objs>.find((v) => v.a > <#>) ?? <:obj>)",
	),
	"arr": forms(
		"<:arr>", "[<:num>, <#>]", "[<num>, <num>]", "[...<:arr>, <num>]", "<:arr>.slice(1)", "<:arr>.map((v) => v + <:num>)",
		"<:arr>.filter((v) => v > <#>)", "<:arr>.map(<:fn>)", "<:box>.list", "[...<:gen>(<num>)]", "[...<:set>]",
		"Array.from(<:map>.values())", "<:objs>.map((v) => v.a)", "<:arr>.concat(<:arr>).slice(-3)",
	),
	"objs": forms(
		"<:objs>", "[<:obj>]", "[<obj>, <obj>]", "<:objs>.slice()", "[...<:objs>]", "<:objs>.map((v) => v)", "Array.from(<:objs>)",
		"[<:obj>].concat(<:objs>)", "[...<:registry>.values()]", "Object.values({ first: <obj> })",
	),
	"fn":      forms("<:fn>", "(v) => v + <:num>", "(v) => (<=num> += v)", "(v) => <:obj>.a++", "(v) => <:counter>.bump(v)", "<:fn>.bind(null)"),
	"counter": forms("<:counter>", "{ level: <#>, bump(v) { return this.level += v; }, read() { return this.level; } }", "<:maker>(<obj>)", "new <:class>(<obj>)"),
}

var probes = forms(
	"<probe> <num>);", "<probe> <:num>);", "<probe> <:obj>);", "<probe> <:obj>.a);", "<probe> <:arr>);", "<probe> <:box>);",
	"<probe> <:objs>);", "<probe> [...<:map>]);", "<probe> <:counter>.read());",
)

var simpleStatements = append(forms(
	"let <n=num> = <num>;", "const <n:num> = <num>;", "var <n=num> = <num>, <m=num> = <num>;",
	"<=num> = <num>;", "<=num> = <num>;", "<=num> += <num>;", "<=num>--;", "<=num> ||= <num>;", "<cond> && (<=num> = <num>);",
	"let <o=obj> = <obj>;", "const <o:obj> = <obj>;", "<=obj> = <obj>;", "<:obj>.a = <num>;", "<:obj>.b += <num>;", "(<obj>).a++;",
	`<:obj>[<cond> ? "a" : "b"] = <num>;`, "Object.assign(<:obj>, { a: <num> });",
	"const <box:box!> = {\nitem: <obj>,\nlist: <arr>,\n};", "<:box>.item = <obj>;", "<:box>.item.b = <num>;", "<:box>.list.push(<num>);",
	"let <xs=arr> = <arr>;", "<=arr> = <arr>;", "<:arr>.push(<num>);", "<:arr>[0] = <num>;", "<:arr>.reverse();", "<:arr>.shift();",
	"<:arr>.sort((p, q) => p - q);", "<:arr>.splice(0, 1, <num>);", "<:arr>.length = 0;",
	"const <os:objs> = <objs>;", "<:objs>.push(<obj>);", "<:objs>[0].a = <num>;", "<:objs>.unshift(...[<obj>]);",
	"const <map:map> = new Map([[1, <num>]]);", "<:map>.set(<num> % 3, <num>);", "<:map>.delete(1);",
	"const <set:set> = new Set(<arr>);", "<:set>.add(<num> % 3).add(<num>);", "<:set>.clear();",
	`const <registry:registry> = new Map([["k", <obj>]]);`, `<:registry>.set("k", <obj>);`,
	"let { a: <n=num>, c: <m=num> = <num> } = <obj>;", "const { item: <o:obj>, list: [<n:num> = 0] } = <:box>;",
	"const [<n:num> = <num>, ...<xs:arr>] = <arr>;", "const { ...<o:obj> } = <obj>;", "const [<o:obj>] = <objs>;",
	"[<=num>, <:obj>.a] = [<num>, <num>];", "({ a: <=num>, b: <:obj>.b } = <obj>);",
	"<:fn>(<num>);", "<:fn>(<num>);", "<:proc>(<obj>, <num>);", "<:proc>(<obj>, <num>);", "<:proc>.apply(null, [<obj>, <num>]);",
	"<:visitor>(<obj>, (v) => (v.a += <:num>));", "<=num> = <:visitor>(<obj>, (v) => v.b);",
	"const <c:counter!> = <counter>;\nconst <f:fn!> = <c>.bump.bind(<c>);",
	"let <o=obj!> = <obj>;\n<o>.a += <num>;\n<o> = <obj>;\n<o>.b += <o>.a;",
	"try {\nif (<cond>) throw <:obj>;\n} catch (<e>) {\nif (<e>.a) <e>.a++;\n}",
	"const <o:obj!> = <obj>;\n<o>.a = <num>;\n<:obj>.a += <num>;\n<=num> = <o>.a;",
	"<:runner>(<fn>);", "const <f:fn> = <cond> ? <fn> : <fn>;", "const <fs:fns> = [<fn>];", "<:fns>.push(<fn>);",
	"<:fns>.forEach((f) => f(<:num>));", "<=num> = <:fns>[0](<num>);",
	"const <c:counter> = <counter>;", "<:counter>.bump(<num>);", "<:counter>.bump(<num>);", "<:counter>.level = <num>;",
	"const <it:iter> = <:gen>(<num>);", "<:iter>.next();",
), formsIn("async", "await <:task>(<num>);", "<=num> = await <:task>(<num>).then(<:fn>);", "<=arr> = await Promise.all([<:task>(<num>)]);")...)

var jumps = slices.Concat(
	formsIn("loop", "if (<cond>) break;", "if (<cond>) continue;"),
	formsIn("returns", "if (<cond>) return <num>;", "if (<cond>) {{\n<body>\nreturn <num>;\n}}"),
	formsIn("try", "if (<cond>) throw <num>;"),
	formsIn("function", "if (<num> % 5 === 0) throw <num>;"),
	formsIn("generator", "yield <num>;", "yield* <:gen>(<num>);"),
)

var compoundStatements = append(forms(
	"if (<cond>) {{\n<body>\n}}",
	"if (<cond>) {{\n<body>\n}} else {{\n<body>\n}}",
	"if (<cond>)\n<=num> = <num>;\nelse if (<cond>)\n<:obj>.a = <num>;\nelse {{\n<body>\n}}",
	"for (let <i:num> = 0; <i> < 3; <i>++) {{\n<body loop>\n}}",
	"for (const <v:num> of (<arr>).slice(0, 3)) {{\n<body loop>\n}}",
	"for (const <o:obj> of [...<objs>]) {{\n<body loop>\n}}",
	"for (const <k> in <:obj>) {{\n<=num> += <k>.length;\n<body loop>\n}}",
	"for (const <v:num> of <:gen>(<num>)) {{\n<body loop>\n}}",
	"for (const [, <o:obj>] of <:registry>) {{\n<body loop>\n}}",
	"for (const [, <o:obj>] of Object.entries({ first: <obj> })) {{\n<body loop>\n}}",
	"let <i> = 0;\nwhile (<i>++ < 3 && <cond>) {{\n<body loop>\n}}",
	"let <i> = 0;\ndo {{\n<i>++;\n<body loop>\n}} while (<i> < 2 && <cond>);",
	"<l>: for (let <i> = 0; <i> < 2; <i>++) {{\nfor (const <v:num> of [<num>, <num>]) {{\n<body loop>\nif (<cond>) continue <l>;\nif (<cond>) break <l>;\n<body loop>\n}}\n<body loop>\n}}",
	"<l>: {{\n<body>\nif (<cond>) break <l>;\n<body>\n}}",
	"switch (<num> % 3) {\ncase 0: {{\n<body>\n}}\ncase 1: {{\n<body>\nbreak;\n}}\ndefault: {{\n<body>\n}}\n}",
	"switch (<num> % 3) {\ncase 1:\n<=num> = <num>;\nbreak;\ndefault:\n<=num> = <num>;\ncase <num> % 3:\n<=num> += <num>;\n}",
	"try {{\n<body try>\n<body try>\n}} catch (<e:num>) {{\n<body>\n}}",
	"try {{\n<body try>\n}} catch {{\n<body>\n}} finally {{\n<body>\n}}",
	"try {{\n<body>\n}} finally {{\n<body>\n}}",
	"{{\nlet <n=num> = <num>;\n<body>\n}}",
	"<:arr>.slice(0, 3).forEach((<v:num>) => {{{\n<body returns>\n}});",
	"<:objs>.slice(0, 3).forEach(function (<o:obj>) {{{\n<body returns>\n}});",
	"<:registry>.forEach((<o:obj>) => {{{\n<body>\n}});",
	"(function (<o:obj>) {{{\n<body returns>\n}})(<obj>);",
	"later(() => {{{\n<body returns>\n}});",
), formsIn("async", "for await (const <v:num> of <:gen>(<num>)) {{\n<body loop>\n}}")...)

var definitions = forms(
	"function <f:fn!>(<p=num>) {{{\n<body returns>\nreturn <num>;\n}}",
	"const <f:fn!> = (<p=num>) => {{{\n<body returns>\nreturn <num>;\n}};",
	"function <f:fn!>(<p:num>, <d> = 2) {{{\nif (<d> !== 1 && <d> !== 2) return <p>;\n<body returns>\nreturn <f>(<num>, <d> - 1);\n}}",
	"function <f:proc!>(<o=obj>, <p=num>) {{{\n<body returns>\n<o>.a += <num>;\nreturn <num>;\n}}",
	"const <f:proc!> = function ({ a: <n=num> }, ...<rest:arr>) {{{\n<body returns>\nreturn <num>;\n}};",
	"function <f:proc!>() {{{\narguments[0].b = arguments[1];\n<body returns>\nreturn <num>;\n}}",
	"function <f:picker!>(<o:obj>) {{{\n<body>\nreturn <obj>;\n}}",
	"function <f:visitor!>(<o:obj>, <g>) {{{\n<body returns>\nreturn <g>(<obj>);\n}}",
	"function <f:runner!>(<g:fn>) {{{\n<body returns>\nreturn <g>(<num>);\n}}",
	"const <f:fn!> = (() => {{{\nlet <n=num> = <num>;\nreturn (<p:num>) => {{{\n<body returns>\nreturn <n> += <p>;\n}};\n}})();",
	"function* <g:gen!>(<p=num>) {{{\n<body generator>\nyield <num>;\n<body generator>\n}}",
	"async function <t:task!>(<p=num>) {{{\n<body async returns>\nreturn <num>;\n}}",
	"const <t:task!> = (<p:num>) => new Promise((resolve) => {{{\n<body>\nresolve(<num>);\n}});",
	`function <make:maker!>(<o:obj>) {{{
let <n=num> = <num>;
return {
bump(<p:num>) {{{
<body returns>
return <n> += <p>;
}},
read: () => <n> + <o>.a,
get level() { return <n>; },
set level(v) { <n> = v; },
};
}}
const <c:counter!> = <make>(<obj>);`,
	`class <K:class!> {
#count = <#>;
static made = 0;
constructor(<o:obj>) {{{
this.held = <o>;
<K>.made++;
<body>
}}
bump(<p:num>) {{{
<body returns>
this.held.b += <p>;
return this.#count += <num>;
}}
read() {{{
return this.#count + this.held.a + <K>.made;
}}
get level() { return this.#count; }
set level(v) { this.#count = v; }
}
const <c:counter!> = new <K>(<obj>);`,
	`class <Sub:class!> extends <:class> {
extra = <#>;
constructor(<o:obj>) {{{
super(<o>);
this.extra += <num>;
}}
bump(<p:num>) {{{
this.extra += <num>;
return super.bump(<p>);
}}
read() {{{
<body returns>
return super.read() + this.extra;
}}
}
const <c:counter!> = new <Sub>(<obj>);`,
	`function <K:class!>(<o:obj>) {{{
this.level = <num>;
this.held = <o>;
}}
<K>.prototype.bump = function (<p:num>) {{{
const self = this;
[<p>].forEach(function (v) {
self.level += v;
});
<body returns>
return this.read();
}};
<K>.prototype.read = function () {
return this.level + this.held.b;
};
const <c:counter!> = new <K>(<obj>);`,
)
