"""race: the timing lab on the command line."""

from pathlib import Path
from typing import Any

import click

from explorer.commands import options


@click.command()
@options.model
@options.entities_without_groups
@click.option("--count", type=click.IntRange(min=1), metavar="N", help="That many distinct entities.  [default: 100]")
@click.option("--allowance", type=options.Amount(may_be_zero=True), default=1.0, show_default=True, metavar="S",
              help="Estimate any point that would take much longer than this.")  # fmt: skip
@click.option("--groups", "with_groups", is_flag=True, help="One-hot groups are players, as in explain.")
@click.option("--growth", "with_growth", is_flag=True, help="Also sweep over the number of features.")
@click.option("--sampling", "with_sampling", is_flag=True, help="Also measure the error of sampling.")
@click.option(
    "--csv", "csv_path", type=click.Path(path_type=Path), metavar="FILE", help="Write every figure to this file."
)
@options.compiling
@options.as_json
def race(count: int | None, allowance: float, csv_path: Path | None, as_json: bool, **given: Any) -> None:
    """Time the open box against the black boxes."""
    from explorer.commands import output
    from explorer.commands.opening import ENTITIES, Opened, was_given
    from explorer.errors import InputError, located
    from explorer.export import timings
    from explorer.model.distribution import Distribution
    from explorer.model.entities import distinct
    from explorer.runtime import paths
    from explorer.timing import race as races
    from explorer.timing.growth import growth
    from explorer.timing.sampling import sampling
    from explorer.timing.warm_up import warm_up_for

    if csv_path:
        options.check_output(csv_path, given["source"], given["table"], given["names"])
    opened = Opened(given)
    model, free = opened.model, list(opened.game.focus or range(opened.model.n_features))
    # The paper's race has no groups, and the uniform distribution.
    pipeline = opened.explainer(groups=given["with_groups"], distribution=Distribution()).pipeline_at(opened.entity)
    if not was_given(*ENTITIES):
        own = model.entities.bits[:, free] if model.entities else None
        entities = races.race_entities(len(free), own, count or races.PAPER_COUNT, pipeline.players.groups)
    elif count:
        raise InputError("give --count or the entities, not both")
    else:
        entities = distinct(opened.entities(given["with_groups"])[:, free])[0]
        pipeline.players.check(entities)
    warm_up_for(pipeline)
    with located(given["source"]):
        *_, result = races.race(pipeline, entities, races.EVERY_METHOD, allowance)
    steps = list(growth(allowance=allowance / 2))[-1] if given["with_growth"] else ()
    samples = list(sampling(pipeline, entities[0]))[-1] if given["with_sampling"] else ()
    lab = timings.Lab(model.name, result, steps, samples)
    if csv_path:
        paths.write_text(csv_path, lab.to_csv())
    if as_json:
        output.print_json(lab.to_json())
        return
    for title, rows in lab.tables():
        print(title)
        output.print_table(rows, right=range(1, len(rows[0])))
        print()
    print(*lab.sentences(), sep="\n")
    in_play = [group for group in model.groups if set(group.members) & set(free)]
    if in_play and not given["with_groups"] and set(model.with_whole_groups(tuple(free))) == set(free):
        print("Each category is a player here, as in the paper. With --groups, a black box has less to do.")
