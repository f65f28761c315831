// Widgets of four component libraries. Each gives its HTML, and a pattern that the Markdown must match.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { createElement: h } = require("react");
const { renderToStaticMarkup } = require("react-dom/server");
const vue = require("vue");
const { renderToString } = require("vue/server-renderer");
const [ant, mui, strap, element] = ["antd", "@mui/material", "react-bootstrap", "element-plus"].map(require);

const vueHtml = (make) =>
  renderToString(
    vue.createSSRApp({ render: make })
      .provide(element.ID_INJECTION_KEY, { prefix: 1, current: 0 })
      .provide(element.ZINDEX_INJECTION_KEY, { current: 0 }),
  );

function widgets({ stars, first, second, percent }) {
  const fee = (amount) => h("p", null, `A berth costs ${amount} pounds a week, with water and power included.`);
  const panels = `High season\\W+A berth costs ${first} .*Low season\\W+A berth costs ${second} `;
  const rating = `(?<![\\d.])${stars}(/5| out of 5)? [Ss]tars?`;
  const rows = [["Cleat", first], ["Fender", second]];
  const table = `^\\s*\\| Part \\| Stock \\|\\n[-| ]+\\n\\| Cleat \\| ${first} \\|\\n\\| Fender \\| ${second} \\|`;
  const antTable = (options) =>
    h(ant.Table, {
      columns: [{ title: "Part", dataIndex: 0 }, { title: "Stock", dataIndex: 1 }],
      dataSource: rows, rowKey: 0, pagination: false, ...options,
    });
  const cells = (row) => h(mui.TableRow, { component: "div" }, ...row.map((cell) => h(mui.TableCell, { component: "div" }, cell)));
  const tasks = "\\[x\\] Drain the bilge.*\\[ \\] Grease the winch";
  const list = (make) => h("ul", null, h("li", null, make(true, "Drain the bilge")), h("li", null, make(false, "Grease the winch")));
  const inText = (widget) => h("div", null, "The members who tried this varnish last winter gave it ", widget, " in all.");
  return {
    "Ant Design table, fixed header": [antTable({ scroll: { y: 200 } }), table],
    "Ant Design tabs": [
      h(ant.Tabs, { items: [["High season", first], ["Low season", second]].map(([label, amount]) => ({ key: label, label, children: fee(amount), forceRender: true })) }),
      panels,
    ],
    "Ant Design rating": [inText(h(ant.Rate, { disabled: true, allowHalf: true, value: stars })), rating],
    "Ant Design statistic": [inText(h(ant.Statistic, { value: first + 0.25, precision: 2, prefix: "$" })), `\\$ ?${first}\\.25`],
    "Ant Design progress": [inText(h(ant.Progress, { percent })), `(?<!\\d)${percent}%(?! ?${percent})`],
    "Ant Design check boxes": [list((checked, text) => h(ant.Checkbox, { checked }, text)), tasks],
    "MUI rating": [inText(h(mui.Rating, { readOnly: true, precision: 0.5, value: stars })), rating],
    "MUI table of boxes": [
      h(mui.Table, { component: "div" }, h(mui.TableHead, { component: "div" }, cells(["Part", "Stock"])), h(mui.TableBody, { component: "div" }, ...rows.map(cells))),
      table,
    ],
    "MUI read-only field": [inText(h(mui.TextField, { value: `key-${first}`, slotProps: { input: { readOnly: true } } })), `key-${first}`],
    "MUI check boxes": [list((checked, label) => h(mui.FormControlLabel, { label, control: h(mui.Checkbox, { checked }) })), tasks],
    "MUI progress": [inText(h(mui.LinearProgress, { variant: "determinate", value: percent })), `(?<!\\d)${percent}%`],
    "Bootstrap tabs": [
      h(strap.Tabs, { id: "fees" }, h(strap.Tab, { eventKey: "a", title: "High season" }, fee(first)), h(strap.Tab, { eventKey: "b", title: "Low season" }, fee(second))),
      panels,
    ],
    "Bootstrap progress": [inText(h(strap.ProgressBar, { now: percent, label: `${percent}%`, visuallyHidden: true })), `(?<!\\d)${percent}%(?! ?${percent})`],
    "Bootstrap badge": [inText(h("span", null, `${first}`, h(strap.Badge, null, second))), `${first} ${second}`],
    "Bootstrap options": [
      inText(h(strap.Form.Select, { defaultValue: "b" }, h("option", { value: "a" }, `${first} ml`), h("option", { value: "b" }, `${second} ml`))),
      `${first} ml / ${second} ml \\(selected\\)`,
    ],
    "Element Plus rating": [
      vueHtml(() => vue.h("div", ["The members who tried this varnish last winter gave it ", vue.h(element.ElRate, { modelValue: Math.ceil(stars), disabled: true })])),
      `(?<![\\d.])${Math.ceil(stars)}(/5| out of 5| of 5)`,
    ],
  };
}

export async function render(samples) {
  const made = {};
  for (const sample of samples)
    for (const [name, [widget, pattern]] of Object.entries(widgets(sample)))
      (made[name] ??= []).push([widget instanceof Promise ? await widget : renderToStaticMarkup(widget), pattern]);
  return made;
}
