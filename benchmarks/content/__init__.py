"""How well the main content of real pages is found, and the training of the model that finds it."""
