"""From a skin stored once per joint to one with a bind pose, as glTF has. `recovery` explains the method."""
