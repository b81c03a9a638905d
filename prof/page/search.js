// Queries. One has the `text` that the search box shows, and says whether it `holds` for a span.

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

// Every word must hold. The "on" of "cse on @main" is not a word.
function typedQuery(text, symbols) {
  const words = (text.match(/(?:"[^"]*"|\S)+/g) ?? [])
    .filter((word, i, all) => word !== "on" || i === 0 || i === all.length - 1);
  const tests = words.map((word) => wordTest(word, symbols));
  return tests.length ? { text, holds: (span) => tests.every((test) => test(span)) }
    : { ...NO_QUERY, text };
}

// The rows of the tables stand for exactly the spans whose time they add up.

const functionQuery = (symbol) => ({ text: `@${symbol}`, holds: (span) => span.symbol === symbol });

const passQuery = (pass) =>
  ({ text: pass, holds: (span) => span.pass === pass && !(span.flags & WAITS) });

const criticalQuery = (pass, symbol) => ({
  text: symbol ? `${pass} on @${symbol}` : pass,
  holds: (span) => span.flags & ON_CRITICAL_PATH && span.pass === pass && span.symbol === symbol,
});
