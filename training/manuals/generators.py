"""Gets each manual: unpacks Debian's package, or runs a current generator on real documentation."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sys

_NO_TELEMETRY = {"ASTRO_TELEMETRY_DISABLED": "1", "NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1", "CI": "1"}
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
# Some generators compile these as code, or refuse a picture that the package does not ship.
_NOT_PORTABLE = re.compile(r"!\[[^\]]*\]\([^)]*\)|<img[^>]*>|\{\{|\}\}")


def obtain(name, folder):
    """The folder of the site's pages, made on first use."""
    site, work = folder / "sites" / name, folder / "build" / name
    if not site.exists():
        work.mkdir(parents=True, exist_ok=True)
        site.parent.mkdir(exist_ok=True)
        built = BUILDERS[name](work) if name in BUILDERS else _debian(work, name)
        shutil.move(built, site)
    return site


def _run(work, *command):
    subprocess.run(command, cwd=work, env=os.environ | _NO_TELEMETRY, check=True)


def _debian(work, package):
    _run(work, "apt-get", "download", "-qq", package)
    _run(work, "dpkg-deb", "-x", next(work.glob(f"{package}_*.deb")), package)
    return work / package


def _npm(work, *packages):
    if not (work / "package.json").exists():
        (work / "package.json").write_text('{"private": true}')
    _run(work, "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--save-exact", *packages)
    return work / "node_modules"


def _pip(work, *packages):
    _run(work, sys.executable, "-m", "venv", "venv")
    _run(work, work / "venv/bin/pip", "install", "-qq", *packages)
    return work / "venv/bin"


def _copy_markdown(source, target, *, title_in_front_matter=False):
    """Copy a project's Markdown, add a front page that lists it, and return each page's title by its path."""
    titles = {}

    def write(path, title, text):
        top = f"---\ntitle: {json.dumps(title)}\n---" if title_in_front_matter else f"# {title}"
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_text(f"{top}\n\n{text}", "utf-8")

    for file in sorted([*source.rglob("*.md"), *source.rglob("*.md.gz")]):
        path = file.relative_to(source).as_posix().removesuffix(".gz")
        if path.lower() not in ("index.md", "readme.md"):
            data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
            text = _NOT_PORTABLE.sub("", _FRONT_MATTER.sub("", data.decode())).lstrip()
            heading = re.match(r"# ([\w .:-]+)\n|<h1.*\n", text)
            titles[path] = (heading and heading[1]) or file.name.partition(".")[0]
            write(path, titles[path], text[heading.end() if heading else 0 :])
    write("index.md", "Contents", _contents(titles))
    return titles


def _contents(titles):
    return "".join(f"- [{title}](./{path})\n" for path, title in titles.items())


def _docusaurus(work):
    packages = "@docusaurus/core@3.10.2", "@docusaurus/preset-classic@3.10.2", "react@19", "react-dom@19"
    modules = _npm(work, *packages, "fastify@5.12.10")
    _copy_markdown(modules / "fastify/docs", work / "docs")
    for part in "Guides", "Reference":
        (work / "docs" / part / "_category_.json").write_text('{"link": {"type": "generated-index"}}')
    links = [{"label": label, "to": "/"} for label in ("Docs", "Blog", "Community", "Releases")]
    config = {
        "title": "Fastify",
        "url": "https://docs.example",
        "baseUrl": "/",
        "onBrokenLinks": "ignore",
        "onBrokenAnchors": "ignore",
        "markdown": {"format": "md", "hooks": {"onBrokenMarkdownLinks": "ignore"}},
        "presets": [
            ["classic", {"docs": {"routeBasePath": "/", "editUrl": "https://git.example/"}, "blog": False}]
        ],
        "themeConfig": {
            "navbar": {"title": "Fastify", "items": links},
            "footer": {"links": [{"title": "More", "items": links}], "copyright": "Built with Docusaurus."},
        },
    }
    (work / "docusaurus.config.js").write_text(f"module.exports = {json.dumps(config)}")
    _run(work, modules / ".bin/docusaurus", "build", "--no-minify")
    return work / "build"


def _vitepress(work):
    modules = _npm(work, "vitepress@1.6.4", "undici@7.30.5")
    titles = _copy_markdown(modules / "undici/docs/docs", work / "docs")
    items = [{"text": title, "link": f"/{path.removesuffix('.md')}"} for path, title in titles.items()]
    theme = {"sidebar": items, "nav": items[:4], "editLink": {"pattern": "https://git.example/:path"}}
    config = {"title": "Undici", "ignoreDeadLinks": True, "markdown": {"html": False}, "themeConfig": theme}
    (work / "docs/.vitepress").mkdir(exist_ok=True)
    (work / "docs/.vitepress/config.mjs").write_text(f"export default {json.dumps(config)}")
    _run(work, modules / ".bin/vitepress", "build", "docs")
    return work / "docs/.vitepress/dist"


def _starlight(work):
    modules = _npm(work, "astro@5", "@astrojs/starlight@0.36", "npm@10")
    _copy_markdown(modules / "npm/docs/content", work / "src/content/docs", title_in_front_matter=True)
    (work / "astro.config.mjs").write_text(
        "import starlight from '@astrojs/starlight';"
        "export default {integrations: [starlight({title: 'npm', pagefind: false})]};"
    )
    (work / "src/content.config.ts").write_text(
        "import {defineCollection} from 'astro:content';"
        "import {docsLoader} from '@astrojs/starlight/loaders';"
        "import {docsSchema} from '@astrojs/starlight/schema';"
        "export const collections = {docs: defineCollection({loader: docsLoader(), schema: docsSchema()})};"
    )
    _run(work, modules / ".bin/astro", "build")
    return work / "dist"


def _typedoc(work):
    modules = _npm(work, "typedoc@0.28.20", "typescript@5", "immer@10")
    shutil.copytree(modules / "immer/src", work / "src", dirs_exist_ok=True)
    (work / "tsconfig.json").write_text('{"compilerOptions": {"target": "es2020"}, "include": ["src"]}')
    _run(
        work,
        modules / ".bin/typedoc",
        "src/immer.ts",
        "--skipErrorChecking",
        "--name",
        "Immer",
        "--out",
        "site",
    )
    return work / "site"


def _jsdoc(work):
    modules = _npm(work, "jsdoc@4.0.5", "winston@3")
    shutil.copytree(modules / "winston/lib", work / "lib", dirs_exist_ok=True)
    _run(work, modules / ".bin/jsdoc", "-r", "lib", "-d", "site", "-R", modules / "winston/README.md")
    return work / "site"


def _mkdocs_material(work):
    tools = _pip(work, "mkdocs-material==9.*")
    _copy_markdown(_debian(work, "docker-doc") / "usr/share/doc/docker-doc", work / "docs")
    features = ["navigation.tabs", "navigation.footer", "navigation.top"]
    config = {
        "site_name": "Docker",
        "theme": {"name": "material", "font": False, "features": features},
        "plugins": [],
        "markdown_extensions": ["admonition", "pymdownx.superfences", {"toc": {"permalink": True}}],
    }
    (work / "mkdocs.yml").write_text(json.dumps(config))
    _run(work, tools / "mkdocs", "build", "-q")
    return work / "site"


def _pdoc(work):
    modules = "json", "logging", "email", "http", "concurrent", "wsgiref"
    command = _pip(work, "pdoc==16.*") / "pdoc", "--no-show-source", "-o", "site", *modules
    # It prints the values of attributes, and one of wsgiref's holds every variable of its process.
    subprocess.run(command, cwd=work, env={"LC_ALL": "C.UTF-8"}, check=True)
    return work / "site"


def _mdbook(work):
    _run(work, "micromamba", "create", "-qy", "-p", work / "tools", "-c", "conda-forge", "mdbook")
    titles = _copy_markdown(_npm(work, "pino@10.4.0") / "pino/docs", work / "src")
    (work / "src/SUMMARY.md").write_text(_contents({"index.md": "Contents"} | titles))
    (work / "book.toml").write_text('[book]\ntitle = "Pino"\n')
    _run(work, work / "tools/bin/mdbook", "build")
    return work / "book"


def _rustdoc(work):
    """The standard library's pages, as rustup installs them."""
    root = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    return shutil.copytree(f"{root}/share/doc/rust/html/std", work / "std")


BUILDERS = {
    "docusaurus": _docusaurus,
    "jsdoc": _jsdoc,
    "mdbook": _mdbook,
    "mkdocs-material": _mkdocs_material,
    "pdoc": _pdoc,
    "rustdoc": _rustdoc,
    "starlight": _starlight,
    "typedoc": _typedoc,
    "vitepress": _vitepress,
}
