"""compile: each stage's size and time."""

from typing import Any

import click

from explorer.commands import options


@click.command("compile")
@options.model
@options.given_entities
@options.background
@options.compiling
@click.option("--check", is_flag=True, help="Check every stage against the model.")
@options.as_json
def compile_model(check: bool, as_json: bool, **given: Any) -> None:
    """Compile a model, and print each stage's size and time.

    With --entity and a --background of one row, compile the model between those two.
    """
    from dataclasses import asdict

    from explorer import pipeline as stages
    from explorer.commands import output
    from explorer.commands.opening import Opened
    from explorer.commands.questions import way_out
    from explorer.errors import InputError, LimitError, located
    from explorer.questions import checks
    from explorer.timing.warm_up import warm_up_for
    from explorer.words import duration

    opened = Opened(given)
    entity, game, whose = opened.one_entity(is_needed=True), opened.game, None
    if given["table"]:
        entity = opened.entities(groups=False)
    if given["background"] or game.has_own_players:
        explainer = opened.explainer()
        small = explainer.between(entity)
        pipeline, whose = small.pipeline, small.model.description
    elif entity is not None and len(entity) > 1:
        raise InputError(f"give one entity, not {len(entity):,}")
    else:
        explainer = opened.explainer(groups=bool(opened.saved) and game.groups)
        pipeline = explainer.pipeline_at(None if entity is None else entity[0])
    warm_up_for(pipeline)
    try:
        with located(given["source"]):
            sdd = pipeline.sdd
    except LimitError as error:
        if whose is None:
            raise
        raise LimitError(f"{error}.\n{way_out(explainer, entity)}") from error
    stage_seconds = pipeline.seconds
    seconds = sum(stage_seconds.values())
    verdict = pipeline.value(checks.check) if check else None
    cnf = pipeline.peek(stages.cnf)
    result: dict[str, Any] = {
        "features": pipeline.classifier.n_features,
        "models": pipeline.models,
        "sdd_size": sdd.size,
        "sdd_nodes": sdd.n_decisions,
        "clauses": None if cnf is None else len(cnf),
        "seconds": seconds,
        "route": pipeline.value(stages.route_taken),
        "vtree": pipeline.options.vtree,
    }
    if as_json:
        result |= {"between": whose, "players": pipeline.players.names} if whose else {}
        output.print_json(result | {"stage_seconds": stage_seconds, "check": verdict and asdict(verdict)})
    else:
        shown = {key: f"{value:,}" if isinstance(value, int) else value for key, value in result.items()}
        shown |= {"seconds": duration(seconds), "clauses": shown["clauses"] or "not built"}
        labels = {"sdd_size": "SDD size", "sdd_nodes": "SDD nodes", "seconds": "time"}
        output.print_table((labels.get(key, key), value) for key, value in shown.items())
        if whose:
            print(whose)
        if verdict:
            print(verdict)
    if verdict and not verdict.holds:
        raise SystemExit(1)
