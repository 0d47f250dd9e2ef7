"""Neurons as dynamical systems: their flow, its fixed points and bifurcations, and the plots that show them."""
