"""reasons, inspect, count and compare."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from explorer.commands import options, table_options
from explorer.errors import InputError, LimitError, counted
from explorer.words import exact_amount

if TYPE_CHECKING:
    from explorer.commands.opening import Opened
    from explorer.explainer import Explainer

_SHOWN = 10
"""Reasons of each kind, in text."""
_FOCUS_HINT = "To ask about up to about 20 features, with the others held, use --focus NAME,NAME… and --entity"
_BETWEEN_HINT = "Any network has a circuit between --entity and a --background of one row, by --regions or --group"
_LARGER_REGIONS = "Try larger regions or groups, so that fewer of them differ from the reference"
_FOCUSED = "All this holds only with the other features held at the entity's values"


@contextmanager
def _asking(opened: "Opened", entities: Any) -> Iterator["Explainer"]:
    """A question that passes a limit ends with the way out."""
    explainer = opened.explainer()
    try:
        yield explainer
    except LimitError as error:
        raise LimitError(f"{opened.given['source']}: {error}.\n{way_out(explainer, entities)}") from error


def way_out(explainer: "Explainer", entities: Any) -> str:
    """What to try when a circuit passes a limit."""
    from explorer.model.between import game_that_compiles

    game = explainer.game
    if entities is not None and game.reference is not None and not game.focus and not game.named_groups:
        size = max(game_that_compiles(explainer.model, game, entity, game.reference).regions for entity in entities)
        if size > max(game.regions, 1):
            return f"With --regions {size}, few enough differ from the reference for a circuit"
    if game.has_own_players:
        return _LARGER_REGIONS
    return f"{'Try a smaller focus' if game.focus else _FOCUS_HINT}.\n{_BETWEEN_HINT}"


def _held(explainer: "Explainer", entity: Any) -> str:
    """What a focus holds, in a sentence."""
    from explorer.questions.facts import Facts

    names, facts = explainer.model.feature_names, Facts(explainer.model, explainer.game)
    held = [facts.of(name, entity[0]) for i, name in enumerate(names) if i not in explainer.game.focus]
    more = f" and {len(held) - 20:,} more" if len(held) > 20 else ""
    return f"{_FOCUSED}: {', '.join(held[:20]) or 'there are none'}{more}."


def _whose(explainer: "Explainer", entity: Any) -> str | None:
    """Whose circuit gave the answers about an entity, if not the whole model's."""
    return explainer.between(entity).model.description if explainer.is_between(entity) else None


def _for_own_class(explainer: "Explainer", entity: Any) -> str:
    """What label 1 stands for, where the user has chosen no class."""
    game = explainer.game.for_entity(explainer.model, None if entity is None else entity[0])
    return "" if game is explainer.game else f" for {explainer.model.class_name(game.class_index)}"


def _bits(entity: list[int]) -> str:
    return ",".join(map(str, entity))


@click.command(short_help="Print the reasons for each entity's label.")
@options.model
@options.entities
@click.option("--every", "in_full", is_flag=True, help="Also every sufficient reason and contrastive explanation.")
@click.option(
    "--limit", type=click.IntRange(min=1), default=10_000, metavar="N", show_default=True, help="The most of each kind."
)
@click.option(
    "--keep", callback=options.items, metavar="NAME,NAME…", help="Give the chance that these features keep the label."
)
@options.distribution
@options.groups
@options.focus
@options.compiling
@options.as_json
def reasons(in_full: bool, limit: int, keep: list[str] | None, as_json: bool, **given: Any) -> None:
    """Print a sufficient reason, and the fewest flips that change the label."""
    from explorer.commands import output
    from explorer.commands.opening import Opened
    from explorer.model.game import PREDICTED

    opened = Opened(given)
    table = opened.entity_table(opened.game.groups)
    entities = table.bits
    with _asking(opened, entities) as explainer:
        found, labels = explainer.reasons(table), explainer.predict(entities)
        every = explainer.every_reason(table, limit) if in_full else []
        chances = None if keep is None else explainer.probability(entities, keep)
        focused = bool(explainer.game.focus)
        whose = [_whose(explainer, entity) for entity in entities] if explainer.game.reference is not None else []
        is_whole = not (focused or any(whose) or explainer.game.class_index == PREDICTED)
        ignored = explainer.ignored_features if is_whole else None
    if as_json:
        result: dict[str, Any] = {"sufficient": [r.sufficient for r in found], "flips": [r.flips for r in found]}
        result |= {"facts": [r.facts for r in found], "changes": [r.changes for r in found]}
        result |= {"labels": labels, "ignored": ignored, "focused": focused}
        result |= {"between": whose} if any(whose) else {}
        if every:
            keys = [key for key in vars(every[0]) if key not in ("focused", "facts")]
            result |= {key: [getattr(each, key) for each in every] for key in keys}
        if chances is not None:
            result |= {"probability": chances, "distribution": explainer.distribution.name}
        output.print_json(result)
        return
    for row, reason in enumerate(found):
        kept, flips = ", ".join(reason.facts), ", ".join(reason.changes or ())
        print(f"entity {row + 1} has label {labels[row]}{_for_own_class(explainer, entities[row : row + 1])}")
        print(f"  sufficient:   {kept or 'nothing is needed'}\n  fewest flips: {flips or 'none changes the label'}")
        if every:
            _print_every(every[row])
        if chances is not None:
            chance = f"{chances[row]:.6g} ({explainer.distribution.name})"
            print(f"  keeping {', '.join(keep or ['nothing'])}, the label stays with probability {chance}")
        if whose and whose[row]:
            print(f"  {whose[row]}")
        elif focused:
            print(f"  {_held(explainer, entities[row : row + 1])}")
    if ignored:
        print(f"The model ignores {', '.join(ignored)}.")


def _print_every(found: Any) -> None:
    for key in ("shortest", "necessary", "relevant"):
        print(f"  {key + ':':14}{found.stated(getattr(found, key)) or 'none'}")
    if found.n_sufficient is None:
        print("  The search passed its limit. There may be a shorter reason, and more relevant features.")
    for noun, listed, total in (
        ("sufficient reason", found.all_sufficient, found.n_sufficient),
        ("contrastive explanation", found.all_contrastive, found.n_contrastive),
    ):
        shown = listed[:_SHOWN]
        heading = f"at least {counted(len(listed), noun)}" if total is None else counted(total, noun)
        if len(shown) < (total or len(listed)):
            heading += f", of which the {len(shown)} shortest are"
        print(f"  {heading}:" if shown else f"  {heading}")
        for names in shown:
            print(f"    {found.stated(names) or 'nothing is needed'}")


@click.command(short_help="Print each feature's influence, and how robust labels are.")
@options.model
@click.option("--protected", metavar="NAME", help="Count the decisions that turn on this feature alone.")
@options.table("--entities", "table", help="Also go through these rows, not the lesson's or the model's own.")
@table_options.layout
@options.entity
@options.distribution
@options.groups
@options.focus
@options.compiling
@options.as_json
def inspect(protected: str | None, table: str | None, as_json: bool, **given: Any) -> None:
    """Print each feature's direction and influence, and how many flips the entities need."""
    from explorer.commands import output
    from explorer.commands.opening import Opened

    opened = Opened(given)
    entity = opened.one_entity(is_needed=bool(opened.game.focus) or opened.game.has_own_players)
    data = table or (None if opened.game.focus else opened.table)
    with _asking(opened, entity) as explainer:
        is_about_one = bool(opened.game.focus) or explainer.is_between(entity)
        if entity is not None and not is_about_one:
            raise InputError("an entity only gives the values that a focus holds, and there is no focus")
        if table and is_about_one:
            raise InputError("a focus or a reference holds one entity's values, so it can't go through a whole table")
        found = explainer.inspect(entity if is_about_one else data, protected=protected)
        whose = _whose(explainer, entity)
    if as_json:
        result = {"features": list(found.direction), **vars(found)} | ({"between": whose} if whose else {})
        output.print_json(result | {"protected": found.protected and asdict(found.protected)})
        return
    print(f"{exact_amount(found.entities)} possible entities · {found.distribution}\n")
    rows = [
        (name, direction, f"{found.influence[name]:.6f}", exact_amount(found.decisions[name]))
        for name, direction in found.direction.items()
    ]
    output.print_table([("feature", "direction", "influence", "decisions"), *rows], right=(2, 3))
    print()
    columns = {
        "entities": list(map(exact_amount, found.robustness)),
        "probability": [f"{share:.6f}" for share in found.robustness_shares],
    }
    if found.table_robustness is not None:
        columns["table rows"] = [f"{count:,}" for count in found.table_robustness]
    needed = [(k, *cells) for k, cells in enumerate(zip_longest(*columns.values(), fillvalue=""), start=1)]
    if needed:
        output.print_table([("flips needed", *columns), *needed], right=range(4))
    if not found.complete:
        print("The search passed its limit. The other entities need more flips.")
    elif not needed:
        print("No flips change any label.")
    if turning := found.protected:
        rows_too = "" if turning.rows is None else f" and {counted(turning.rows, 'row')} of the table"
        example = f", such as {_bits(turning.example)}" if turning.example else ""
        print(f"\n{turning.name} alone decides {counted(turning.decisions, 'entity', 'entities')}{rows_too}{example}.")
    if whose or found.focused:
        print(whose or _held(explainer, entity))


@click.command(short_help="Count the entities that meet some conditions.")
@options.model
@click.option("--where", metavar="FORMULA", help="A condition, such as 'a & ~b'.")
@options.entity
@click.option(
    "--radius", type=click.IntRange(min=0), metavar="R", help="Only entities within so many flips of --entity."
)
@options.distribution
@options.groups
@options.focus
@options.compiling
@options.as_json
def count(where: str | None, radius: int | None, as_json: bool, **given: Any) -> None:
    """Count the entities that meet some conditions, and those of them with label 1."""
    from explorer.commands import output
    from explorer.commands.opening import Opened

    opened = Opened(given)
    if given["entity"] and radius is None and not opened.game.focus and opened.game.reference is None:
        raise InputError("--entity needs --radius")
    entity = opened.one_entity(is_needed=bool(opened.game.focus) or opened.game.has_own_players or radius is not None)
    with _asking(opened, entity) as explainer:
        found = explainer.count(where, entity, radius)
        whose = _whose(explainer, entity) if explainer.counts_between(entity, radius) else None
    if as_json:
        output.print_json(
            asdict(found) | {"distribution": explainer.distribution.name} | ({"between": whose} if whose else {})
        )
        return
    given_them = "none" if found.label_probability is None else f"{found.label_probability:.6g}"
    output.print_table(
        [
            ("entities that meet the conditions", f"{found.entities:,}"),
            (f"those with label 1{_for_own_class(explainer, entity)} (models)", f"{found.models:,}"),
            ("distribution", explainer.distribution.name),
            ("probability of the conditions", f"{found.probability:.6g}"),
            ("probability of label 1, given them", given_them),
        ]
    )
    if whose or found.focused:
        print(whose or _held(explainer, entity))


@click.command()
@options.model
@click.argument("second", metavar="MODEL")
@options.groups
@options.limits
@options.as_json
def compare(second: str, as_json: bool, **given: Any) -> None:
    """Count the entities on which two models disagree. Features are matched by name."""
    from explorer.commands import output
    from explorer.commands.opening import Opened
    from explorer.questions import comparison

    first = Opened(given)
    models = first.lesson.model, Opened(given | {"source": second}).lesson.model
    class_index, groups = given["class_index"], given["groups"]
    if first.saved:
        class_index, groups = first.game.class_index, first.game.groups
    found = comparison.compare(*models, class_index, groups)
    if as_json:
        output.print_json(asdict(found))
        return
    for model in models:
        if lacks := [name for name in found.features if name not in model.feature_names]:
            print(f"{model.name} lacks {', '.join(lacks)}, and so ignores {'them' if len(lacks) > 1 else 'it'}.")
    if found.example is None or found.labels is None:
        print(f"They agree on all {exact_amount(found.entities)} possible entities.")
        return
    print(f"They disagree on {exact_amount(found.disagreements)} of {exact_amount(found.entities)} possible entities.")
    print(f"For {_bits(found.example)} the first says {found.labels[0]} and the second {found.labels[1]}.")
