"""What every view draws with: the theme, the camera, sprites, and painting from arrays."""
