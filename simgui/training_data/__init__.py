"""What a network is trained on, the settings and scores of training, and their sections of a file."""
