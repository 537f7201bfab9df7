"""Rearrange the vtree. Where the order changes, a one-hot group that is one player moves whole."""

import random
from dataclasses import replace

from explorer import pipeline
from explorer.logic.vtree import Vtree
from explorer.workspace.lesson import Selection
from explorer.workspace.selection import selected
from explorer.workspace.session import Session


def shuffle(session: Session) -> None:
    before = after = _players_in_order(session)
    while after == before and len(before) > 1:
        after = random.sample(before, len(before))
    if after != before:
        _reorder(session, after)


def move_selected(session: Session, by: int) -> None:
    players, feature = _players_in_order(session), selected(session.results, "feature")
    place = next((k for k, features in enumerate(players) if feature in features), None)
    if place is not None and 0 <= place + by < len(players):
        players.insert(place + by, players.pop(place))
        _reorder(session, players)


def selected_vtree_node(session: Session) -> tuple[Vtree, int] | None:
    """The vtree that is shown, and its inner node that is selected."""
    sdd, node = session.results.ask(pipeline.sdd).value, selected(session.results, "vtree")
    return (sdd.vtree, node) if sdd and node is not None and node in sdd.vtree.children else None


def rotate_selected(session: Session) -> None:
    if chosen := selected_vtree_node(session):
        vtree, node = chosen
        _take(session, vtree.rotated(node), node)


def swap_selected(session: Session) -> None:
    if chosen := selected_vtree_node(session):
        vtree, node = chosen
        span = vtree.span(node)
        _take(session, vtree.swapped(node), span[0] + span[-1] - node)


def _take(session: Session, vtree: Vtree, node: int) -> None:
    n = session.model.n_features
    options = session.lesson.options.on(vtree, session.lesson.game.focus or range(n), n)
    session.change(options=options, selection=Selection("vtree", node))


def _players_in_order(session: Session) -> list[list[int]]:
    """The model's features in the SDD's order, with those of one player together. Empty until the order is known."""
    results = session.results
    free = session.lesson.game.focus or range(session.model.n_features)
    player_of = results.players.player_of.tolist()
    players: dict[int, list[int]] = {}
    built = results.ask(pipeline.sdd).value
    for i in built.vtree.order if built else results.ask(pipeline.order).value or ():
        players.setdefault(player_of[i], []).append(free[i])
    return list(players.values())


def _reorder(session: Session, players: list[list[int]]) -> None:
    order = [feature for features in players for feature in features]
    held = sorted(set(range(session.model.n_features)) - set(order))
    options = session.lesson.options
    kind = "right-linear" if options.vtree == "own" else options.vtree  # a file's own vtree has its own order
    session.change(options=replace(options, vtree=kind, order=(*order, *held)))
