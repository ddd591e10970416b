"""An install of the game: its archives, their resource trees, and the characters that those assemble."""
