"""The Longest Journey: characters, props, pictures and the game's catalogue."""
