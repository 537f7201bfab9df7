"""counterfactual: a nearest entity of another class."""

from typing import Any

import click

from explorer.commands import options
from explorer.errors import counted, located


@click.command(short_help="Print a nearest entity of another class.")
@options.model
@options.entities
@click.option("--fixed", callback=options.items, metavar="NAME,NAME…", help="Features that may not change.")
@options.groups
@options.compiling
@options.as_json
def counterfactual(fixed: list[str] | None, as_json: bool, **given: Any) -> None:
    """Print a nearest entity of another class. For a large network: an example, and how near one can be at best."""
    import numpy as np

    from explorer.commands import output
    from explorer.commands.opening import Opened
    from explorer.model.game import Game
    from explorer.questions.facts import Facts, cells_of

    opened = Opened(given)
    table, model = opened.entity_table(opened.game.groups), opened.model
    entities = table.bits
    with located(given["source"]):
        found = opened.explainer().counterfactuals(entities, fixed or ())
    if as_json:
        keys = {"entities": "entity", "flips": "flips", "at_least": "at_least"}
        output.print_json({key: [getattr(each, name) for each in found] for key, name in keys.items()})
        return

    facts = Facts(model, Game(groups=opened.game.groups))

    def class_of(bits: np.ndarray) -> str:
        return model.class_name(int(model.classifier.predict(bits[None])[0]))

    for number, (entity, each) in enumerate(zip(entities, found, strict=True), start=1):
        print(f"entity {number} is {class_of(entity)}")
        if each.is_impossible:
            print(f"  no change{' of the other features' if fixed else ''} gives it the other label")
            continue
        if each.entity is None or each.flips is None:
            print(f"  none was found; it would take at least {counted(each.at_least, 'flip')}")
            continue
        other = np.array(each.entity, dtype=np.uint8)
        flipped = [model.feature_names[i] for i in np.flatnonzero(entity != other)]
        changes = facts.changes(flipped, entity, other, cells_of(table.raw, number - 1))
        proof = "the fewest" if each.flips == each.at_least else f"and at least {each.at_least} are needed"
        print(f"  it becomes {class_of(other)} after {counted(each.flips, 'flip')}, {proof}")
        print(f"  {', '.join(changes)}")
