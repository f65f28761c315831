"""Small rewrites of the tree, after which a plain renderer keeps the page's meaning."""

from collections.abc import Callable

from turbohtml import Element

from pincers.html.normalise import tags
from pincers.html.normalise.code import listings
from pincers.html.normalise.dom import Context
from pincers.html.normalise.inline import (
    breaks,
    characters,
    embeds,
    images,
    links,
    nesting,
    spacing,
    superscripts,
)
from pincers.html.normalise.maths import formulas
from pincers.html.normalise.structure import callouts, definitions, footnotes, headings, lists, title
from pincers.html.normalise.tables import shapes, ticks

Pass = Callable[[Element, Context], None]

PASSES: tuple[Pass, ...] = (
    # These read the page's own classes and attributes.
    listings.rebuild_blocks,
    formulas.rewrite_formulas,  # again, for content that was recovered from a script
    images.resolve,
    embeds.link,
    headings.drop_widgets,
    footnotes.connect,
    callouts.quote,
    spacing.separate,
    tags.reduce,
    # From here on the tree holds only the tags of the vocabulary.
    characters.clean,
    formulas.mark_delimited,
    superscripts.raise_and_lower,
    links.resolve,
    breaks.drop_empty,
    breaks.tidy,
    definitions.join,
    lists.repair,
    shapes.rebuild,
    headings.tidy,
    title.put_first,
    nesting.tidy,
)

# HTML can say all that the other passes translate.
HTML_PASSES: tuple[Pass, ...] = (
    listings.rebuild_blocks,
    images.resolve,
    headings.drop_widgets,
    tags.drop_active,
    characters.clean,
    links.resolve,
    title.put_first,
)


def preserve(body: Element) -> None:
    """Rewrite what would be lost when scripts and hidden nodes are pruned."""
    formulas.rewrite_formulas(body)
    images.reveal_fallbacks(body)
    embeds.keep_places(body)
    ticks.spell_out(body)


def normalise(root: Element, context: Context) -> None:
    """Run the passes on what `root`, an element with no parent, holds."""
    for run in HTML_PASSES if context.output == "html" else PASSES:
        run(root, context)
