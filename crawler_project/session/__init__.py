"""The signed-in state of a run: its cookies, its credentials and ``session.check``."""
