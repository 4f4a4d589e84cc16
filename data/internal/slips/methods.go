package slips

import (
	"strings"

	"github.com/tanto-repair/tanto/data/internal/infer"
)

var methodRules = []rule{
	// The result of forEach is undefined, so it only goes wrong where the result is used.
	memberRule("array-method", `map: forEach forEach forEach filter; filter: find map map forEach some; find: filter filter findIndex some; findIndex: find find indexOf
		some: every every every forEach filter includes; every: some some forEach; flatMap: map; reduce: map forEach; indexOf: findIndex includes lastIndexOf; lastIndexOf: indexOf; includes: indexOf indexOf find
		slice: splice; concat: push; toSorted: sort; toReversed: reverse; reverse: sort; join: concat split; findLast: find`, isUsedCall),
	memberRule("array-mutator", "pop shift; unshift: push shift; splice: slice; push: concat concat unshift; shift: unshift", node.isCallee),
	memberRule("string-method", `toLowerCase toUpperCase; startsWith endsWith; startsWith: includes; padStart padEnd; trimStart trimEnd; trim: trimStart trimEnd; replaceAll: replace
		substring slice: substr; substr: substring; charAt charCodeAt; split: join slice splice; test: match exec; match: test matchAll; exec: match test; toFixed: toPrecision round; localeCompare: compare`, node.isCallee),
	memberRule("math-method", "min max; floor: ceil round; ceil: floor floor round; round: floor ceil; sin cos; sqrt: pow abs sqr; pow: sqrt power; abs: sign; random: rand; PI: Pi pi", ofObject("Math")),
	memberRule("static-method", "keys values entries; assign: create; fromEntries: entries; freeze: seal", ofObject("Object")),
	memberRule("static-method", "parse stringify", ofObject("JSON")),
	memberRule("static-method", "all: race any allSettled resolve; allSettled race: all; resolve reject; from: of", ofObject("Promise Array")),
	memberRule("static-method", "join: resolve; dirname basename extname; readFileSync: readFile; writeFileSync: writeFile; existsSync: exists; readdirSync: readdir; readFile: readFileSync; appendFile: writeFile; mkdirSync: mkdir", ofObject("path fs")),
	memberRule("date-method", `getDate: getDay; getDay: getDate; getFullYear: getYear; getMonth: getMinutes getDate; getMinutes: getMonth getSeconds getMinute; getHours: getHour; getSeconds: getMilliseconds
		getTime: getDate getMilliseconds now; setDate: setDay getDate; toISOString: toIsoString toString toDateString; toLocaleDateString: toLocalDateString; toLocaleString: toLocalString`, node.isCallee),
	memberRule("collection-method", "has: includes includes contains get; add: push push set append; delete: remove; set: add put get; get: has; includes: has; clear: empty; keys values entries", func(n node) bool {
		return n.isCallee() && !ofModule(n) && n.first().name() != "classList" && !strings.HasPrefix(n.parent().argument(0).unquoted(), "/")
	}),
	memberRule("length-size", "length: size size size count len Length; size: length length length count", func(n node) bool { return !n.isCallee() && !n.first().is("this") }),
	memberRule("foreign-method", `includes: contains contains include; push: append add add; toUpperCase: toUpper upper uppercase; toLowerCase: toLower lower lowercase; trim: strip; forEach: each foreach
		indexOf: index; startsWith: startswith beginsWith startWith; endsWith: endswith endWith; filter: where select; some: any; every: all; toString: toStr; splice: remove; substring: subString; flat: flatten; sort: sortBy sorted`, node.isCallee),
	memberRule("dom-member", `querySelector: querySelectorAll getElementById; querySelectorAll: querySelector; getElementById: querySelector getElementsById getElementByID getElementByClassName
		getElementsByClassName: getElementByClassName; getElementsByTagName: getElementByTagName; addEventListener removeEventListener; addEventListener: addListener on; preventDefault stopPropagation
		appendChild removeChild; setAttribute getAttribute; getItem setItem; getItem: get; setItem: set; removeItem: deleteItem remove getItem; textContent: value text; innerHTML: innerHtml innerText; checked: value
		className: class classList; classList: className; target: currentTarget; clientX clientY; offsetWidth offsetHeight; innerWidth innerHeight; scrollTop scrollLeft; focus blur; children: childNodes; key: keyCode`, func(n node) bool {
		return !n.first().is("this") && n.first().name() != "props" && (n.name() != "key" && n.name() != "target" || isEventName(n.first().value()))
	}),
	memberRule("dom-member", "add remove toggle; contains: includes has", func(n node) bool { return n.first().name() == "classList" }),
	memberRule("dom-member", "value: checked text textContent val innerText; files: file", func(n node) bool {
		return n.first().name() == "target" || n.first().name() == "current" || n.first().is(call)
	}),
	memberRule("http-member", "params: query body param; query: params body; body: params query data; headers: header; cookies: cookie", ofObject("req request")),
	memberRule("http-member", "json: text send; status: statusCode sendStatus send; statusCode: status; ok: status; data: body; text: json; sendFile: send; end: send", ofObject("res response resp")),
	memberRule("http-member", "get post; put: post get; delete: get remove; patch: post; use: get", ofObject("app router axios api")),
	memberRule("callback-method", "then catch; finally: then catch; call apply; bind: call; on: once emit off; off: on; emit: on; once: on; removeListener: on; subscribe unsubscribe", node.isCallee),
	memberRule("callback-method", "message: msg text; exports: export", ofObject("err error e module")),
	{kind: "global-function", on: wrongGlobals.on("", "()"), where: func(n node) bool { return n.first().is(identifier) },
		slip: func(n node) Slip { return n.first().replace(n.pick(wrongGlobals[n.name()]...)) }},
	{kind: "global-function", on: "now()", where: func(n node) bool { return n.text() == "Date.now()" }, weight: 0.5, slip: func(n node) Slip { return n.replace(n.pick("new Date()", "Date()")) }},
	{kind: "global-function", on: "map()", where: func(n node) bool { return n.argument(0).value() == "Number" }, weight: 3, slip: func(n node) Slip { return n.argument(0).replace("parseInt") }},
	{kind: "dom-member", on: member, where: func(n node) bool {
		return n.first().value() == "document" && n.isCallee() && n.name() != "addEventListener" && n.name() != "removeEventListener"
	}, weight: 0.3,
		slip: func(n node) Slip { return n.first().replace("window") }},
	memberRule("dom-member", "current: value", func(n node) bool { return strings.HasSuffix(n.first().name(), "Ref") }),
	// Another standard member of the same object, with a name that starts or ends alike.
	{kind: "similar-member", on: member, where: func(n node) bool { return n.isCallee() && len(n.name()) > 5 }, slip: func(n node) Slip {
		if !infer.IsStandard(n.name()) {
			return Slip{}
		}
		members, _ := n.in.types.Members(n.first().i)
		var similar []string
		for _, name := range members {
			if name != n.name() && shareWord(name, n.name()) {
				similar = append(similar, name)
			}
		}
		return n.nameLeaf().rename(n.pick(similar...))
	}},
}

var wrongGlobals = parseConfusions(`setTimeout setInterval; clearInterval: clearTimeout setInterval; clearTimeout: clearInterval setTimeout; parseFloat: parseInt; Number: parseInt String; parseInt: parseFloat parseInteger
	encodeURIComponent: encodeURI decodeURIComponent; decodeURIComponent: encodeURIComponent decodeURI; Map: Set WeakMap; Set: Map Array; btoa atob; resolve reject; isNaN: isFinite isNan
	useMemo useCallback; useRef useState; useEffect: useMemo useState; useContext createContext`)

var isEventName = wordSet("e ev evt event")

var ofModule = ofObject("Object _ app router axios api this Ember")

// memberRule replaces a property by one that it is confused with.
func memberRule(kind, table string, where func(node) bool) rule {
	wrong := parseConfusions(table)
	return rule{kind: kind, on: wrong.on(".", ""), where: where, confused: wrong, slip: func(n node) Slip { return n.nameLeaf().replace(n.pick(wrong[n.name()]...)) }}
}

func ofObject(names string) func(node) bool {
	isListed := wordSet(names)
	return func(n node) bool { return isListed(n.first().value()) }
}

func isUsedCall(callee node) bool {
	return callee.isCallee() && !callee.parent().parent().is(statement) && callee.first().value() != "path"
}
