"""explain: exact scores, or estimates."""

from functools import partial
from typing import Any

import click

from explorer.commands import options
from explorer.errors import LimitError

_FOCUS_HINT = (
    "For exact scores of up to about 20 features, with the others held, use --focus NAME,NAME…\n"
    "Against a --background, any network has exact scores by --regions or --group"
)


@click.command()
@options.model
@options.entities
@options.ids
@options.distribution
@options.index
@options.model_output
@options.groups
@options.focus
@click.option(
    "--method",
    type=click.Choice(["circuit", "gamma-delta", "network-black-box", "circuit-black-box", "sampling"]),
    default="circuit",
    show_default=True,
    help="All are exact but sampling, which compiles nothing and gives standard errors.",
)
@click.option("--seconds", type=float, metavar="S", help="Sample for this long, for all the entities together.")
@click.option("--samples", type=int, metavar="N", help="Take this many samples for each entity.  [default: 10000]")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same samples.  [default: 0]")
@click.option("--interactions", is_flag=True, help="Also give pairwise Shap interaction values.")
@options.compiling
@options.as_json
def explain(interactions: bool, as_json: bool, **given: Any) -> None:
    """Print exact scores for each entity, or estimates."""
    import numpy as np

    from explorer.commands import output
    from explorer.commands.opening import Opened
    from explorer.model.game import PREDICTED
    from explorer.shap.methods import effort_for

    opened = Opened(given)
    entities, index, method = opened.entities(opened.game.groups), opened.index, given["method"]
    ids = opened.ids()
    explainer = opened.explainer(method, effort_for(method, given["seconds"], given["samples"], given["seed"]))
    try:
        explainer.compile()
    except LimitError as error:
        raise LimitError(f"{given['source']}: {error}.\n{_FOCUS_HINT}") from error
    found = explainer(entities, index)
    matrices = explainer.interactions(entities) if interactions else ()
    names = found.feature_names
    if as_json:
        result = {
            "features": names,
            "base_values": found.base_values,
            "labels": found.labels,
            "values": found.values,
        }
        result |= {"index": index, "distribution": found.distribution, "focused": found.focused}
        result |= {"estimated": found.estimated, "standard_errors": found.standard_errors, "why_zero": found.why_zero}
        result |= {"samples": found.samples, "model_output": found.model_output, "outputs": found.outputs}
        classes = np.unique(np.asarray(found.classes)).tolist()
        result |= {"class": classes[0] if len(classes) == 1 else None, "classes": found.classes}
        output.print_json(({"ids": ids} if ids else {}) | result | ({"interactions": matrices} if interactions else {}))
        return
    print(found.title)
    if len(found) == 1:
        output.print_table((name, texts[0]) for name, texts in ids.items())
        describe = partial(_own_values, found) if explainer.game.has_own_players else explainer.players.describe
        _print_one_entity(found, describe(found.data[0]))
    else:
        heading, first = ("class", found.classes) if opened.game.class_index == PREDICTED else ("label", found.labels)
        own = {"base": found.base_values} | ({} if found.class_scores is None else {"class score": found.class_scores})
        formats = ["d", *[".4f"] * len(own), *["+.4f"] * len(names)]
        output.print_numbers([heading, *own, *names], formats, np.asarray(first), *own.values(), found.values, ids=ids)
        if found.standard_errors is not None:
            print("\nStandard errors")
            output.print_numbers(names, [".4f"] * len(names), found.standard_errors, ids=ids)
    if found.why_zero:
        print(found.why_zero)
    for number, matrix in enumerate(matrices, start=1):
        print(f"\nInteraction values of entity {number}")
        rows_of = [(name, *(f"{value:+.4f}" for value in row)) for name, row in zip(names, matrix, strict=True)]
        output.print_table([("", *names), *rows_of], right=range(1, len(names) + 1))


def _own_values(found: Any, values: Any) -> list[str]:
    """A region or a named group has the mean of its features."""
    named = zip(found.feature_names, values, strict=True)
    return [found.categories[name][int(v)] if name in found.categories else f"{v:.3g}" for name, v in named]


def _print_one_entity(found: Any, shown: list[str]) -> None:
    from explorer.commands import output

    what, total = (
        ("label", found.labels[0]) if found.class_scores is None else ("class score", f"{found.outputs[0]:.6f}")
    )
    columns = [
        ["feature", *found.feature_names, "base value", what],
        ["value", *shown, "", ""],
        ["score", *(f"{score:+.6f}" for score in found.values[0]), f"{found.base_values[0]:.6f}", total],
    ]
    if found.estimated:
        columns.append(["standard error", *(f"{error:.6f}" for error in found.standard_errors[0]), "", ""])
    output.print_table(zip(*columns, strict=True), right=(1, 2, 3))
