"""The signed-in state of a run: cookies, credentials, signing in, and the links that act."""
