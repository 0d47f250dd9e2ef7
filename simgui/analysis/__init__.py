"""Statistics of spike trains and of activity over time, as plots and as measures."""
