"""The manuals, and where each generator puts a page's content."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Site:
    #: A Debian package, or a key of `generators.BUILDERS`.
    name: str
    #: The sites of one generator are held out together.
    generator: str
    #: Selectors for the content, and for the widgets inside it.
    container: str
    widgets: str = ""
    #: An expression that the paths of the usable pages match.
    pages: str = ""


_SPHINX = ".headerlink, .viewcode-link, .viewcode-back"
_DOXYGEN = ("div.header, div.contents", "div.summary, .permalink, .levels, .lineno, .icona, .ttc")
_DOCBOOK = ".navheader, .navfooter, .docnav, #banner, #title"

SITES = (
    Site(
        "apache2-doc",
        "apache",
        "body",
        "#page-header, #path, .up, .top, .toplang, .bottomlang, #quickview, #footer, .permalink",
        "/(en|fr|ja|ko|tr|zh-cn)/",
    ),
    Site("git-doc", "asciidoc", "#header, #content", "#toc"),
    Site("postgresql-doc-15", "docbook", "body", _DOCBOOK),
    Site("debian-handbook", "docbook", "body", _DOCBOOK, "/(zh-CN|ru-RU|ar-MA|ja-JP|de-DE|es-ES)/"),
    Site(
        "docusaurus",
        "docusaurus",
        ".theme-doc-markdown, [class*=generatedIndexPage] > :is(header, article)",
        ".hash-link, button",
    ),
    Site("libeigen3-doc", "doxygen", *_DOXYGEN),
    Site("libjsoncpp-doc", "doxygen", *_DOXYGEN),
    Site("erlang-doc", "erl_docgen", "#content", ".footer"),
    Site("libpango1.0-doc", "gi-docgen", "#main", ".srclink, .anchor"),
    Site("libglib2.0-doc", "gtk-doc", "body", ".navigation, .footer, .listing_lines"),
    Site("libghc-aeson-doc", "haddock", "#content", "#table-of-contents, #alphabet, .link, .selflink"),
    Site("libcommons-lang3-java-doc", "javadoc", "main", ".table-tabs", "^(?!.*src-html)"),
    Site("jsdoc", "jsdoc", "#main"),
    Site("mdbook", "mdbook", "main"),
    Site("mkdocs-doc", "mkdocs", "[role=main]", ".headerlink"),
    Site("mkdocs-material", "mkdocs", "article.md-content__inner", ".headerlink"),
    Site("nodejs-doc", "node", "#apicontent", ".mark, .srclink, button"),
    Site("pdoc", "pdoc", "main", ".headerlink"),
    Site("qtbase5-doc-html", "qdoc", ".mainContent", ".sidebar, .naviNextPrevious"),
    Site(
        "rustdoc",
        "rustdoc",
        "#main-content",
        ".src, .anchor, .doc-anchor, .hideme, button, .tooltip",
        "^(?!src/)",
    ),
    Site("racket-doc", "scribble", "div.main", ".navsettop, .navsetbottom, .versionbox"),
    Site("python3.11-doc", "sphinx", "[role=main]", _SPHINX),
    Site("python-django-doc", "sphinx", ".yui-g", _SPHINX),
    Site("python-requests-doc", "sphinx", "[role=main]", _SPHINX),
    Site("python-scrapy-doc", "sphinx", "[role=main]", _SPHINX),
    Site("sqlite3-doc", "sqlite", "body", "body > .nosearch:first-of-type, .fancy_toc"),
    Site("starlight", "starlight", "main h1, .sl-markdown-content", ".sl-anchor-link, button"),
    Site("octave-doc", "texinfo", "body", "div.header", "^(?!.*XREF)"),
    Site("typedoc", "typedoc", ".col-content", ".tsd-breadcrumb, .tsd-anchor-icon, button"),
    Site("vitepress", "vitepress", "main", ".header-anchor, button, span.lang"),
    Site("yard-doc", "yard", "#content", ".summary_toggle, .source_code td:first-child"),
)
