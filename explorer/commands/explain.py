"""predict, compile and explain."""

from typing import Any

import click

from explorer.commands import options
from explorer.errors import LimitError

_FOCUS_HINT = "For exact scores of up to about 20 features, with the others held, use --focus NAME,NAME…"


@click.command()
@options.model
@options.entities_without_groups
@click.option("--target", metavar="COLUMN", help="Count the labels that match this column of the table.")
@options.as_json
def predict(class_index: int | None, target: str | None, as_json: bool, **given: Any) -> None:
    """Print each entity's label."""
    from explorer.commands import matching, output

    model = options.open_model(**given)
    labels, agreements = matching.predict(model, target, **given)
    if class_index is not None:
        model.check_class(class_index)
        labels = (labels == class_index).view("uint8")
    if as_json:
        matches = {"matches": [vars(agreement) for agreement in agreements]} if agreements else {}
        output.print_json({"labels": labels, **matches})
    else:
        output.print_numbers(["label"], ["d"], labels)
        if model.classes and class_index is None:
            print(", ".join(f"{k}: {name}" for k, name in enumerate(model.classes)))
        for agreement in agreements:
            print(agreement)


@click.command("compile")
@options.model
@options.compiling
@click.option("--check", is_flag=True, help="Check every stage against the model.")
@options.as_json
def compile_model(class_index: int | None, check: bool, as_json: bool, **given: Any) -> None:
    """Compile a model, and print each stage's size and time."""
    from dataclasses import asdict

    from explorer import pipeline as stages
    from explorer.commands import output
    from explorer.errors import located
    from explorer.logic.options import Options
    from explorer.pipeline import Pipeline
    from explorer.questions import checks
    from explorer.timing.warm_up import warm_up_for
    from explorer.words import duration

    model = options.open_model(**given)
    pipeline = Pipeline.of(model, class_index, Options.named(model, **options.compile_arguments(**given)))
    warm_up_for(pipeline)
    with located(given["source"]):
        sdd = pipeline.sdd
    stage_seconds = pipeline.seconds
    seconds = sum(stage_seconds.values())
    verdict = pipeline.value(checks.check) if check else None
    cnf = pipeline.peek(stages.cnf)
    result = {
        "features": model.n_features,
        "models": pipeline.models,
        "sdd_size": sdd.size,
        "sdd_nodes": sdd.n_decisions,
        "clauses": None if cnf is None else len(cnf),
        "seconds": seconds,
        "route": pipeline.value(stages.route_taken),
        "vtree": pipeline.options.vtree,
    }
    if as_json:
        output.print_json(result | {"stage_seconds": stage_seconds, "check": verdict and asdict(verdict)})
    else:
        shown = {key: f"{value:,}" if isinstance(value, int) else value for key, value in result.items()}
        shown |= {"seconds": duration(seconds), "clauses": shown["clauses"] or "not built"}
        labels = {"sdd_size": "SDD size", "sdd_nodes": "SDD nodes", "seconds": "time"}
        output.print_table((labels.get(key, key), value) for key, value in shown.items())
        if verdict:
            print(verdict)
    if verdict and not verdict.holds:
        raise SystemExit(1)


@click.command()
@options.model
@options.entities
@options.distribution
@options.index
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
def explain(index: str, interactions: bool, as_json: bool, **given: Any) -> None:
    """Print exact scores for each entity, or estimates."""
    from explorer.api import Explainer
    from explorer.commands import output

    model = options.open_model(**given)
    entities = options.read_entities(model, **given)
    effort = {key: given[key] for key in ("method", "seconds", "samples", "seed")}
    try:
        explainer = Explainer(model, **options.game_arguments(**given), **effort)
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
        result |= {"class": model.check_class(given["class_index"])}
        output.print_json(result | ({"interactions": matrices} if interactions else {}))
        return
    print(found.title)
    if len(found) == 1:
        _print_one_entity(found, explainer.players.describe(found.data[0]))
    else:
        formats = ["d", ".4f", *["+.4f"] * len(names)]
        output.print_numbers(["label", "base", *names], formats, found.labels, found.base_values, found.values)
        if found.standard_errors is not None:
            print("\nStandard errors")
            output.print_numbers(names, [".4f"] * len(names), found.standard_errors)
    if found.why_zero:
        print(found.why_zero)
    for number, matrix in enumerate(matrices, start=1):
        print(f"\nInteraction values of entity {number}")
        rows_of = [(name, *(f"{value:+.4f}" for value in row)) for name, row in zip(names, matrix, strict=True)]
        output.print_table([("", *names), *rows_of], right=range(1, len(names) + 1))


def _print_one_entity(found: Any, shown: list[str]) -> None:
    from explorer.commands import output

    columns = [
        ["feature", *found.feature_names, "base value", "label"],
        ["value", *shown, "", ""],
        ["score", *(f"{score:+.6f}" for score in found.values[0]), f"{found.base_values[0]:.6f}", found.labels[0]],
    ]
    if found.estimated:
        columns.append(["standard error", *(f"{error:.6f}" for error in found.standard_errors[0]), "", ""])
    output.print_table(zip(*columns, strict=True), right=(1, 2, 3))
