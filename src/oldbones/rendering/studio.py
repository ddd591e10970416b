"""The backdrop, lens and lights. The browser viewer is handed the same values, so that the two look alike."""

BACKGROUND = "#2a2f3a"
BONE_COLOUR = (1.0, 0.48, 0.06)
"""Linear RGB."""
BONE_RADIUS, BEAD_RADIUS = 0.0075, 0.006
"""At most, as shares of the model's diagonal."""

FIELD_OF_VIEW_DEGREES = 28.0
"""From the picture's top to its bottom."""

VIEWS = {
    "three-quarter": (32.0, 18.0),
    "front": (0.0, 0.0),
    "back": (180.0, 0.0),
    "left": (-90.0, 0.0),
    "right": (90.0, 0.0),
    "side": (90.0, 0.0),
    "top": (0.0, 90.0),
    "bottom": (0.0, -90.0),
}
"""Where the camera stands: degrees around +Y from +Z towards +X, and degrees above the horizon."""

# Lights move with the camera: +X is right, +Y is up and +Z is towards the eye. Colours are linear RGB. A surface
# that faces the eye receives a little under 1 in all, so it shows its texture's own colours.
SKY = (0.42, 0.44, 0.48)
GROUND = (0.16, 0.15, 0.14)
LAMPS = (
    ((-0.48, 0.60, 0.64), (0.80, 0.76, 0.69)),  # key
    ((0.80, 0.00, 0.60), (0.13, 0.15, 0.19)),  # fill
    ((0.64, 0.48, -0.60), (0.50, 0.55, 0.65)),  # rim, which parts a dark model from the backdrop
)
"""Each a unit vector towards the lamp, and its colour."""
