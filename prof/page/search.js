// Queries. One has the `text` that the search box shows, and says whether it `holds` for a span.
// One that is not typed has the `row` of a table that it stands for, and the `time` of a span that
// the row adds up.

const NO_QUERY = { text: "", holds: () => false };

function memoize(compute) {
  const results = new Map();
  return (key) => {
    if (!results.has(key)) results.set(key, compute(key));
    return results.get(key);
  };
}

const containing = (part) => memoize((name) => name.toLowerCase().includes(part.toLowerCase()));

// MLIR writes `@outer::@"inner"` for what a trace calls `outer::inner`.
const plainSymbol = (word) => word.replace(/(^|::)@/g, "$1").replace(/(^|::)"(.*?)"/g, "$1$2");

// `@name` is the function of that name if there is one, and else any whose name contains it.
function functionTest(word, symbols) {
  for (const name of [word.slice(1), plainSymbol(word)]) {
    const isNamed = memoize((symbol) => symbol === name || symbol.endsWith(`::${name}`));
    if (name && symbols.some(isNamed)) return (span) => isNamed(span.symbol);
  }
  const contains = containing(plainSymbol(word).replace(/^"/, ""));
  return (span) => span.symbol !== "" && contains(span.symbol);
}

function wordTest(word, symbols) {
  if (word.startsWith("@")) return functionTest(word, symbols);
  const contains = containing(plainSymbol(word));
  return (span) => contains(span.name) || contains(span.symbol) || span.category === word;
}

// Every word must hold. The "on" of "cse on @main" is not a word. But a label may have words that are
// in no name, and a name may have spaces and quotes; so the text is also tried as a whole label and,
// failing all else, as a part of one.
function typedQuery(text, { spans, symbols }) {
  const words = (text.match(/(?:"[^"]*"|\S)+/g) ?? [])
    .filter((word, i, all) => word !== "on" || i === 0 || i === all.length - 1);
  if (!words.length) return { ...NO_QUERY, text };
  const tests = words.map((word) => wordTest(word, symbols)), whole = text.trim();
  const holds = (span) => tests.every((test) => test(span)) ||
    (whole.endsWith(span.symbol) && labelOf(span) === whole);
  const part = whole.toLowerCase();
  return { text, holds: words.length === 1 || spans.some(holds) ? holds
    : (span) => labelOf(span).toLowerCase().includes(part) };
}

// The rows of the tables stand for exactly the spans whose time they add up.

const ownTime = (span) => span.own;

const functionQuery = (symbol) => ({ text: `@${symbol}`, row: { function: symbol }, time: ownTime,
  holds: (span) => span.symbol === symbol });

const passQuery = (pass) => ({ text: pass, row: { pass }, time: ownTime,
  holds: (span) => span.pass === pass && !(span.flags & WAITS) });

const criticalQuery = (pass, symbol) => ({
  text: symbol ? `${pass} on @${symbol}` : pass,
  row: { pass, function: symbol },
  time: (span) => span.critical,
  holds: (span) => span.flags & ON_CRITICAL_PATH && span.pass === pass && span.symbol === symbol,
});

// The query that a view names.
function queryOf({ pass, function: symbol, search = "" }, timeline) {
  if (pass !== undefined) return symbol === undefined ? passQuery(pass) : criticalQuery(pass, symbol);
  return symbol === undefined ? typedQuery(search, timeline) : functionQuery(symbol);
}
