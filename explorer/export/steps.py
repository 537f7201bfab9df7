"""A derivation as a document, with a section for each step."""

from collections.abc import Callable
from functools import partial

from explorer import budget
from explorer.export.catalogue import STEPS
from explorer.export.waiting import finished
from explorer.teaching.blocks import SUBSECTION, TITLE, Block, Heading, Pages
from explorer.teaching.derivations.names import DERIVATIONS
from explorer.teaching.derivations.step import Derivation
from explorer.workspace.results import Results
from explorer.workspace.stages import stepping

WHOLE_UP_TO = 100
FIRST, LAST = 15, 3
"""The steps that are kept of a longer derivation."""


def pages_to_make(results: Results, view: str) -> Callable[[], Pages]:
    """For a worker, since making the steps takes Graphviz and may take a compiler."""
    name = STEPS[view]
    derivation = finished(results.ask(stepping.BY_NAME[name]))
    return partial(derivation_pages, f"{DERIVATIONS[name].title}: {results.lesson.model.name}", derivation)


def kept_steps(total: int) -> list[int]:
    return list(range(total)) if total <= WHOLE_UP_TO else [*range(FIRST), *range(total - LAST, total)]


def derivation_pages(title: str, derivation: Derivation) -> Pages:
    total = len(derivation)
    kept = kept_steps(total)
    blocks: list[Block] = [Heading(title, TITLE)]
    for done, index in enumerate(kept):
        if total > WHOLE_UP_TO and done == FIRST:
            blocks.append(Heading(f"Steps {FIRST + 1} to {index:,} are left out", SUBSECTION))
        blocks.append(Heading(f"Step {index + 1:,} of {total:,}", SUBSECTION))
        with budget.part(done / len(kept), (done + 1) / len(kept)):
            budget.tick("Writing the steps")
            blocks += derivation.step(index).blocks()
    return Pages(title, tuple(blocks))
