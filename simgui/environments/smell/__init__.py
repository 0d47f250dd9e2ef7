"""A flat world in which creatures smell, bump into and eat things."""
