"""The named features of a region (Jaworska, eq. 9), in the order in which they are stored."""

NAMES = (
    *("red", "green", "blue"),
    *(
        f"texture_{axis}_{scale}_{end}"
        for axis in "xy"
        for scale in ("fine", "coarse")
        for end in ("low", "high")
    ),
    *("area", "convex_area", "filled_area", "centre_x", "centre_y", "left", "top", "right", "bottom"),
    *("eccentricity", "orientation", "inertia", "inertia_x", "inertia_y", "inertia_xy"),
    *("major_axis", "minor_axis", "axis_ratio", "solidity", "euler_number"),
)
COLOUR = slice(0, 3)
SURFACE = slice(0, NAMES.index("area"))  # Colour and texture.
AREA = NAMES.index("area")
CENTRE = slice(NAMES.index("centre_x"), NAMES.index("centre_y") + 1)
BOX = slice(NAMES.index("left"), NAMES.index("bottom") + 1)
ORIENTATION = NAMES.index("orientation")
