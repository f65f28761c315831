// Runs one job of the benchmark: JSON on standard input, JSON on standard output.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const each = (makers, samples) =>
  Promise.all(Object.entries(makers).map(async ([name, make]) => [name, await Promise.all(samples.map(make))]))
    .then(Object.fromEntries);

function mathJax(output, options, assistive) {
  const load = (path) => require(`mathjax-full/js/${path}.js`);
  const adaptor = load("adaptors/liteAdaptor").liteAdaptor();
  const { mathjax } = load("mathjax");
  const handler = load("handlers/html").RegisterHTMLHandler(adaptor);
  if (assistive) load("a11y/assistive-mml").AssistiveMmlHandler(handler);
  const page = mathjax.document("", {
    InputJax: new (load("input/tex").TeX)({ packages: load("input/tex/AllPackages").AllPackages }),
    OutputJax: new (load(`output/${output}`)[output.toUpperCase()])(options),
  });
  mathjax.handlers.unregister(handler);
  return ({ tex, display }) => adaptor.outerHTML(page.convert(tex, { display }));
}

const katex = (output, name = "katex") => ({ tex, display }) =>
  require(name).renderToString(tex, { output, displayMode: display, strict: false });
// What a sanitiser that knows no MathML leaves, as on CSDN.
const withoutTags = (gap) => (sample) =>
  katex("htmlAndMathml")(sample).replace(/<math.*<\/math>/s, (math) => math.replace(/(<[^>]+>)+/g, gap));

const jobs = {
  formulas: (samples) =>
    each(
      {
        KaTeX: katex("htmlAndMathml"),
        "KaTeX, visual tree only": katex("html"),
        "KaTeX 0.16, visual tree only": katex("html", "katex-0.16"),
        "KaTeX, MathML tags stripped": withoutTags(" "),
        "MathJax with MathML": mathJax("chtml", {}, true),
        "MathJax, HTML only": mathJax("chtml", {}),
        "MathJax, SVG only": mathJax("svg", { fontCache: "local" }),
      },
      samples,
    ),

  mathml: (sources) =>
    sources.map((tex) => {
      try {
        return katex("mathml")({ tex, display: true });
      } catch {
        return "";
      }
    }),

  async listings(samples) {
    const Prism = require("prismjs");
    require("prismjs/components/prism-python");
    const hljs = require("highlight.js");
    const { codeToHtml } = await import("shiki");
    const { ExpressiveCode } = await import("expressive-code");
    const { toHtml } = await import("expressive-code/hast");
    const { createElement } = require("react");
    const { renderToStaticMarkup } = require("react-dom/server");
    const Highlighter = require("react-syntax-highlighter").Prism;
    const shiki = { lang: "python", theme: "github-light" };
    const expressive = new ExpressiveCode();
    const framed = async (code, meta) =>
      toHtml((await expressive.render({ code, language: "python", meta })).renderedGroupAst);
    const changes = ({ removed, added }) => ({
      line(node, number) {
        if (number === removed + 1) this.addClassToHast(node, "diff remove");
        if (number === added + 1) this.addClassToHast(node, "diff add");
      },
    });
    const react = (options) => ({ code }) =>
      renderToStaticMarkup(createElement(Highlighter, { language: "python", ...options }, code));
    return each(
      {
        Prism: ({ code }) =>
          `<pre class="language-python"><code>${Prism.highlight(code, Prism.languages.python, "python")}</code></pre>`,
        "highlight.js": ({ code }) =>
          `<pre><code class="hljs language-python">${hljs.highlight(code, { language: "python" }).value}</code></pre>`,
        Shiki: ({ code }) => codeToHtml(code, shiki),
        "Shiki, diff": (sample) => codeToHtml(sample.code, { ...shiki, transformers: [changes(sample)] }),
        "Expressive Code": ({ code }) => framed(code, ""),
        "Expressive Code, diff": ({ code, removed, added }) => framed(code, `del={${removed + 1}} ins={${added + 1}}`),
        "react-syntax-highlighter, numbered": react({ showLineNumbers: true, wrapLines: true }),
        "react-syntax-highlighter, no pre": react({ PreTag: "div", showLineNumbers: true, showInlineLineNumbers: false }),
      },
      samples,
    );
  },

  components: async (values) => (await import("./components.mjs")).render(values),
};

const [job, input] = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(await jobs[job](input)));
