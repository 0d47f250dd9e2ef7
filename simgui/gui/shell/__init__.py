"""The window's frame: actions, menus, docks, files, the player and background work. Features plug into it."""
