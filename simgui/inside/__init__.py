"""Looks inside a network: its decision regions, hidden states, receptive fields and fixed points."""

from simgui.inside.live import follow
lazy from simgui.inside.attractors import FixedPoint, fixed_points
lazy from simgui.inside.gauging import gauge_examples, gauge_fixed_points
lazy from simgui.inside.probe import HiddenStates, hidden_states
lazy from simgui.inside.regions import Regions, decision_regions
lazy from simgui.inside.similarity import cluster_tree, similarity_matrix
lazy from simgui.inside.tuning import preferred_inputs, receptive_fields

__all__ = [
    "FixedPoint",
    "HiddenStates",
    "Regions",
    "cluster_tree",
    "decision_regions",
    "fixed_points",
    "follow",
    "gauge_examples",
    "gauge_fixed_points",
    "hidden_states",
    "preferred_inputs",
    "receptive_fields",
    "similarity_matrix",
]
