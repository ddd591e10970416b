"""Converting many models at once, on every core, in a way that can be stopped and resumed."""
