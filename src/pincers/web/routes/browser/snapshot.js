// The page as it is drawn, as plain HTML: shadow roots and same-origin frames stand in place, and what the
// style sheets hide says so in its style attribute. The extractor decides which of that is only folded away.
function snapshot(maxChars) {
  const SPENT = new Set(["style", "noscript"]);
  const UNDRAWN = new Set(["head", "script", "template", "meta", "link", "title", "svg", "math", "select"]);
  const HIDING_CLASSES = ["hidden", "hide", "d-none", "is-hidden", "invisible"];
  // A document without a window loads nothing and runs nothing.
  const inert = document.implementation.createHTMLDocument("");
  // A form's fields hide its properties of the same name.
  const read = (node, name) => Reflect.get(Node.prototype, name, node);
  let drawn = 0;

  function hidingStyle(element, style) {
    if (style.display === "none") return "display:none";
    const marks = [];
    const fadesIn = () => style.transitionDuration !== "0s" || style.animationName !== "none";
    if (style.opacity < 0.05 && !fadesIn()) marks.push("opacity:0");
    if (parseFloat(style.fontSize) < 2) marks.push("font-size:0");
    if (style.position === "absolute" || style.position === "fixed") {
      const box = element.getBoundingClientRect();
      if (box.right + scrollX < -500 || (box.bottom + scrollY < -500 && style.top.startsWith("-"))) {
        marks.push("left:-9999px");
      }
      if (style.clip !== "auto") marks.push(`clip:${style.clip}`);
      if (style.clipPath !== "none") marks.push(`clip-path:${style.clipPath}`);
    }
    if (style.overflow === "hidden" && style.display !== "inline" && style.display !== "contents") {
      const isRoot = element.localName === "html" || element.localName === "body";
      const isShut = element.clientHeight <= 1 || element.clientWidth <= 1;
      if (!isRoot && isShut && element.checkVisibility()) marks.push("overflow:hidden;height:0");
    }
    return marks.join(";");
  }

  function copyChildren(source, copy, base) {
    const assigned = source.localName === "slot" && source.assignedNodes ? source.assignedNodes() : [];
    for (const node of assigned) copyNode(node, copy, base);
    if (assigned.length) return;
    for (let node = read(source.shadowRoot ?? source, "firstChild"); node; node = read(node, "nextSibling")) {
      copyNode(node, copy, base);
    }
  }

  function copyNode(node, parent, base) {
    const type = read(node, "nodeType");
    if (type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE) {
      parent.appendChild(inert.createTextNode(node.data));
    } else if (type === Node.ELEMENT_NODE && !SPENT.has(node.localName)) {
      copyElement(node, parent, base);
    }
  }

  function copyElement(element, parent, base) {
    const name = element.localName;
    if (UNDRAWN.has(name)) {
      const whole = parent.appendChild(inert.importNode(element, true));
      for (const spent of whole.querySelectorAll([...SPENT].join())) spent.remove();
      return;
    }
    const style = getComputedStyle(element);
    if (name === "slot" && style.display === "contents") return copyChildren(element, parent, base);
    const framed = (name === "iframe" || name === "frame") && element.contentDocument?.body;
    const isBox = framed || name === "frameset" || (name === "body" && base);
    const copy = parent.appendChild(isBox ? inert.createElement("div") : inert.importNode(element, false));
    for (const attribute of base ? ["href", "src"] : []) {
      const address = copy.hasAttribute(attribute) && URL.parse?.(copy.getAttribute(attribute), base);
      if (address) copy.setAttribute(attribute, address);
    }

    const drawnBefore = drawn;
    if (style.visibility === "visible") drawn += 1;
    if (framed) copyElement(framed, copy, framed.baseURI);
    else copyChildren(element, copy, base);

    // A child can undo its parent's `visibility`.
    const hiding = drawn === drawnBefore ? "visibility:hidden" : hidingStyle(element, style);
    if (hiding) {
      copy.setAttribute("style", `${copy.getAttribute("style") ?? ""};${hiding}`);
    } else if (copy.hasAttributes()) {
      // It is drawn, whatever its markup suggests.
      copy.removeAttribute("hidden");
      for (const each of HIDING_CLASSES) if (copy.classList.contains(each)) copy.classList.remove(each);
      if (copy.style?.display === "none") copy.style.removeProperty("display");
      if (copy.style?.visibility === "hidden") copy.style.removeProperty("visibility");
    }
  }

  const holder = inert.createElement("div");
  if (document.documentElement) copyElement(document.documentElement, holder, "");
  const html = `<!doctype html>${holder.innerHTML}`;
  const opening = document.head?.firstChild ? null : document.body?.firstChild;
  return {
    url: location.href,
    content_type: document.contentType,
    opening_text: opening?.nodeType === Node.TEXT_NODE ? opening.data.slice(0, 1024).toWellFormed() : "",
    html: html.length > maxChars ? null : html.toWellFormed(),
  };
}
