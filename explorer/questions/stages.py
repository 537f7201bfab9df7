"""Where the questions join the stage graph."""

from explorer import pipeline
from explorer.logic.sdd import Sdd
from explorer.model.players import Players
from explorer.questions.diagram import Diagram
from explorer.runtime.graph import HERE, stage

# Answers are the same on every vtree, and the questions need an order of the players.
_ordered_sdd = pipeline.game_sdd.given({pipeline.route: "direct", pipeline.vtree_kind: "right-linear"})


@stage(_ordered_sdd, pipeline.players, worker=lambda sdd, _: HERE if sdd.size <= pipeline.SMALL else "analysis")
def diagram(sdd: Sdd, players: Players) -> Diagram:
    return Diagram.of(sdd, players)
