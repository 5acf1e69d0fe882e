// Runs code and gives the value of its last expression as JSON text, in a page and in the sandbox alike.
// `return` and `await` may stand at the top level, and code that gives a function is called.
async (code) => {
  const evaluate = (0, eval);
  const parses = (source) => {
    try {
      evaluate(`() => { eval(${JSON.stringify(`throw 0;\n${source}`)}); }`)();
    } catch (thrown) {
      return thrown === 0;
    }
  };
  const inFunction = (body) => `(async () => {\n${body}\n})()`;
  function* forms() {
    const bare = code.replace(/[\s;]+$/, "");
    if (/^\s*(\{|(async\s+)?function\b)/.test(code)) yield `(${bare}\n)`;
    yield code;
    // Inside a function the last expression needs a `return`, and only the parser knows where that one starts.
    const ends = [...bare.matchAll(/[;\n}]/g)].map((end) => end.index + 1).slice(-200);
    for (const at of [0, ...ends]) {
      const before = bare.slice(0, at);
      if (parses(inFunction(before))) yield inFunction(`${before}\n;return (${bare.slice(at)}\n)`);
    }
    yield inFunction(code);
  }
  const plain = (_, value) => {
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Map) return Object.fromEntries(value);
    if (typeof Node === "function" && value instanceof Node) return `<${value.nodeName.toLowerCase()}>`;
    if (typeof NodeList === "function" && (value instanceof NodeList || value instanceof HTMLCollection)) return [...value];
    return value instanceof Error ? String(value) : value;
  };
  try {
    let source = code;
    for (const form of forms()) if (parses(form) && (source = form)) break;
    let value = await evaluate(source);
    if (typeof value === "function") value = await value();
    return `=${JSON.stringify(value, plain) ?? "null"}`;
  } catch (error) {
    return `!${error}`;
  }
}
