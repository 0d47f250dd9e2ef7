"""How alike hidden states are: as a tree of clusters, and as a matrix."""

from typing import Literal

import numpy as np
lazy from scipy.cluster import hierarchy
lazy from scipy.spatial import distance

from simgui.errors import InvalidValue
from simgui.inside.probe import USUAL, hidden_states
from simgui.model.columns import Floats
from simgui.simulation import Simulation
from simgui.training.circuit import NeuronChoice


def cluster_tree(sim: Simulation, layer: NeuronChoice | None = None, *, by: str = USUAL) -> tuple[list[str], Floats]:
    """Hierarchical clustering of the mean hidden states, by Euclidean distance and average linkage.

    Args:
        sim: Holds the network and its examples.
        layer: A group, some neurons or their name. Usually the last hidden layer.
        by: The facts that states must share to be averaged, such as "word" or "context, answer".

    Returns:
        The names of the leaves, and the merges as a linkage matrix for `scipy.cluster.hierarchy`.
    """
    names, means = hidden_states(sim, layer).means(by)
    return names, _linkage(means)


def similarity_matrix(
    sim: Simulation,
    layer: NeuronChoice | None = None,
    *,
    by: str = USUAL,
    measure: Literal["correlation", "cosine", "distance"] = "correlation",
) -> tuple[list[str], Floats]:
    """The names of the mean hidden states in the order of their cluster tree, and the `measure` between each pair.

    `layer` and `by` are as for `cluster_tree`. A state that is the same in all units has a correlation of NaN.
    """
    if measure not in ("correlation", "cosine", "distance"):
        raise InvalidValue("measure", "should be 'correlation', 'cosine' or 'distance'")
    names, means = hidden_states(sim, layer).means(by)
    order = hierarchy.leaves_list(_linkage(means))
    names, means = [names[place] for place in order], means[order]
    if measure == "distance":
        return names, distance.cdist(means, means)
    return names, 1 - distance.cdist(means, means, measure)


def branches(linkage: Floats) -> tuple[list[int], Floats, Floats]:
    """The leaves in order, and the x and y of one line with gaps that draws the tree. Leaves stand at 0, 1, 2…"""
    drawn = hierarchy.dendrogram(linkage, no_plot=True)
    x, y = (np.pad(drawn[name], ((0, 0), (0, 1)), constant_values=np.nan).ravel() for name in ("icoord", "dcoord"))
    return drawn["leaves"], (x - 5) / 10, y


def _linkage(means: Floats) -> Floats:
    if len(means) < 2:
        raise InvalidValue("by", "gives fewer than two states to compare; choose 'example'")
    return hierarchy.linkage(distance.pdist(means), "average", optimal_ordering=True)
