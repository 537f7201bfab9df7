"""The stages behind the map."""

from explorer import pipeline
from explorer.figures.map.by_player import player_map
from explorer.figures.map.places import SddMap, map_of
from explorer.logic.sdd import Sdd
from explorer.model.distribution import Mixture
from explorer.model.players import Players
from explorer.runtime.graph import HERE, stage
from explorer.workspace.stages import shap_page, state


def _by_effort(sdd: Sdd, players: Players, mixture: Mixture) -> str:
    """A table takes a pass per row, which the diagram beside the map should not wait for."""
    if len(mixture.rows) > 1 or not sdd.vtree.is_right_linear:
        return "analysis"
    return HERE if sdd.size <= pipeline.SMALL and sdd.n_features <= 32 else "layout"


@stage(pipeline.sdd, pipeline.players, state.mixture, worker=_by_effort)
def sdd_map(sdd: Sdd, players: Players, mixture: Mixture) -> SddMap:
    return map_of(sdd, players, mixture)


map_by_player = stage(pipeline.sdd, pipeline.players, state.mixture, worker=_by_effort)(player_map)


shap_scores = shap_page.scores.given({state.index: "shap"})
"""The steps average to Shap, even while the chart shows Banzhaf values."""
